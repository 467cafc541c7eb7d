package io.holdfast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Manual;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualIT {
    private static final String IMPORTS = """
            import io.holdfast.jms.*;
            import jakarta.annotation.*;
            import jakarta.ejb.*;
            import jakarta.inject.Inject;
            import jakarta.jms.*;
            import jakarta.resource.ConnectionFactoryDefinition;
            import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
            import java.sql.Connection;
            import java.sql.PreparedStatement;
            import java.sql.SQLException;
            import java.sql.Statement;
            import java.util.Optional;
            import java.util.Properties;
            import javax.sql.DataSource;
            """;

    static List<Manual.Block> snippets() {
        return Manual.blocksIn("java").stream()
                .filter(block -> !block.text().startsWith("@Service"))
                .toList();
    }

    @Test
    void theSnippetsForSpringAreTheExamplesOwnCode() {
        assertThat(Manual.blocksIn("java"))
                .filteredOn(block -> block.text().startsWith("@Service"))
                .singleElement()
                .satisfies(block -> assertThat(
                                Path.of("../spring-boot/example/src/main/java/io/holdfast/example/Orders.java"))
                        .content()
                        .endsWith(block.text()));
        assertThat(Manual.text("docs/start/spring-boot.md"))
                .contains(Manual.text("spring-boot/example/src/main/resources/schema.sql"));
    }

    /** A snippet is a class, or else members of one, or else statements. */
    @ParameterizedTest
    @MethodSource("snippets")
    void everyJavaSnippetCompiles(Manual.Block snippet, @TempDir Path folder) throws IOException {
        String text = snippet.text();
        var type = Pattern.compile("(?m)^public class (\\w+)").matcher(text);
        boolean whole = type.find();
        String members = text.matches("(?s)(@|void ).*") ? text : "void run() throws Exception {" + text + "}";
        Path source = Files.writeString(
                folder.resolve((whole ? type.group(1) : "Snippet") + ".java"),
                text.startsWith("import ") ? text : IMPORTS + (whole ? text : "class Snippet {" + members + "}"));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int result = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());

        assertThat(result).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }

    @ParameterizedTest
    @MethodSource("pagesWithLinks")
    void everyLinkLeadsSomewhere(String page) {
        Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)")
                .matcher(Manual.text(page))
                .results()
                .forEach(link -> {
                    Path target = link.group(1).isEmpty()
                            ? Path.of(page)
                            : Path.of(page).resolveSibling(link.group(1));
                    assertThat(Path.of("..").resolve(target)).exists();
                    assertThat(target.normalize().toString())
                            .as("in the archive too")
                            .matches("[A-Z]+(\\.md)?|docs.*");
                    if (!link.group(2).isEmpty()) {
                        assertThat(anchorsOf(target)).as(link.group()).contains(link.group(2));
                    }
                });
    }

    static List<String> anchorsOf(Path page) {
        return Manual.text(page.toString())
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void theContentsListEveryPage() {
        assertThat(Manual.text("docs/README.md"))
                .contains(Manual.pages().stream()
                        .filter(page -> !page.endsWith("README.md"))
                        .map(page -> "](" + page.substring("docs/".length()) + ")")
                        .toList());
    }

    static Stream<String> pagesWithLinks() {
        return Stream.concat(Manual.pages().stream(), Stream.of("CHANGELOG.md", "CONTRIBUTING.md"));
    }
}
