package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Manual;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

class DocumentedCommandsTest {
    private static CommandLine parser() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        return new HoldfastCommand(new Terminal(InputStream.nullInputStream(), nowhere, nowhere, null, Map.of()))
                .parser();
    }

    @Test
    void areThoseThatTheCompatibilityPageLists() {
        assertThat(itemsOf(parser().getCommandSpec()))
                .as("docs/compatibility.md: list what is new, and bring back what is gone")
                .containsExactlyInAnyOrderElementsOf(Manual.promised("Commands"));
    }

    private static Stream<String> itemsOf(CommandSpec command) {
        String name = command.qualifiedName("/").replaceFirst("^holdfast/", "");
        return Stream.of(
                        Stream.of(name),
                        Stream.concat(
                                        command.positionalParameters().stream().map(PositionalParamSpec::paramLabel),
                                        command.options().stream()
                                                .filter(option -> command.parent() == null
                                                        || !(option.inherited()
                                                                || option.usageHelp()
                                                                || option.versionHelp()))
                                                .flatMap(option -> Stream.of(option.names())))
                                .map(member -> name + " # " + member),
                        command.subcommands().values().stream().flatMap(sub -> itemsOf(sub.getCommandSpec())))
                .flatMap(items -> items);
    }

    static Stream<String> linesOfTheManual() {
        return Manual.blocksIn("sh").stream()
                .flatMap(block -> block.text().lines())
                .filter(line -> line.startsWith("holdfast "))
                .map(line -> line.replaceFirst("^holdfast ", "").replaceFirst(" +[#>].*", ""));
    }

    @ParameterizedTest
    @MethodSource("linesOfTheManual")
    void areUnderstoodAsTheManualTypesThem(String line) {
        assertThat(parser().parseArgs(line.split(" +")).hasSubcommand()).isTrue();
    }
}
