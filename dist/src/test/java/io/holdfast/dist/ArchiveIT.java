package io.holdfast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The zip file, unpacked away from the checkout. */
class ArchiveIT {
    private static final String NAME = "holdfast-" + System.getProperty("holdfast.version");
    private static final Path ZIP = Path.of("target", NAME + "-dist.zip");

    private static Path home;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws IOException {
        for (var file : filesOf(Files.readAllBytes(ZIP)).entrySet()) {
            Path path = folder.resolve("with space").resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.write(path, file.getValue());
        }
        home = folder.resolve("with space").resolve(NAME);
    }

    private static Map<String, byte[]> filesOf(byte[] zip) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(zip))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (!entry.isDirectory()) {
                    files.put(entry.getName(), in.readAllBytes());
                }
            }
        }
        return files;
    }

    /** The files that the other suites have tested. */
    @Test
    void holdsWhatWasBuilt() {
        Map.ofEntries(
                        Map.entry("holdfast.rar", "rar/target"),
                        Map.entry("holdfast-wildfly.jar", "rar/target"),
                        Map.entry("holdfast-wildfly.xml", "rar/target"),
                        Map.entry("install.cli", "rar/target"),
                        Map.entry("install-domain.cli", "rar/target"),
                        Map.entry("uninstall.cli", "rar/target"),
                        Map.entry("holdfast-cli.jar", "cli/target"),
                        Map.entry("sample/orders.ear", "ear-sample/ear/target"),
                        Map.entry("sample/orders-on-postgresql.cli", "ear-sample/ear/target"),
                        Map.entry("sample/orders-in-one-commit.cli", "ear-sample/ear/target"),
                        Map.entry("sample/derby/derby.jar", "ear-sample/ear/target"),
                        Map.entry("LICENSE", "."),
                        Map.entry("docs/start/wildfly.md", "."))
                .forEach((file, built) -> assertThat(home.resolve(file))
                        .hasSameBinaryContentAs(Path.of("..", built, file.replace("sample/", ""))));
    }

    @Test
    void theAdapterHasOnlyItsOwnClassesDerbyAndNanojson() throws IOException {
        Map<String, byte[]> adapter = filesOf(Files.readAllBytes(home.resolve("holdfast.rar")));
        adapter.keySet().removeIf(name -> name.startsWith("META-INF/"));

        assertThat(adapter).isNotEmpty();
        for (byte[] jar : adapter.values()) {
            assertThat(filesOf(jar).keySet())
                    .filteredOn(name -> name.endsWith(".class"))
                    .isNotEmpty()
                    .allMatch(name -> name.matches(
                            "(io/holdfast/(?!testkit)|org/apache/derby/|com/grack/nanojson/|module-info).*"));
        }
    }

    @Test
    void eachBundledLibraryHasItsLicence() throws IOException {
        Path licences = home.resolve("licenses");
        List<String> classes = filesOf(Files.readAllBytes(home.resolve("holdfast-cli.jar"))).keySet().stream()
                .filter(name -> name.matches("(?!io/holdfast/(?!internal/shaded)).*\\.class"))
                .map(name -> name.replaceFirst("^META-INF/versions/\\d+/", ""))
                .toList();
        var rows = Pattern.compile("(?m)\\| `([\\w/]+)` \\| [^|]+ \\| `(.+)` \\|$")
                .matcher(Files.readString(licences.resolve("README.md")))
                .results()
                .toList();

        assertThat(classes).allMatch(name -> rows.stream().anyMatch(row -> name.startsWith(row.group(1))));
        assertThat(rows).allSatisfy(row -> {
            assertThat(classes).anyMatch(name -> name.startsWith(row.group(1)));
            try (var texts = Files.walk(licences.resolve(row.group(2)))) {
                assertThat(texts)
                        .anyMatch(file ->
                                Files.isRegularFile(file) && file.toFile().length() > 1000);
            }
        });
    }

    @Test
    @Timeout(180)
    @DisabledOnOs(OS.WINDOWS)
    void theLauncherRunsTheManualsCommandsAsTyped() throws Exception {
        try (var zip = FileSystems.newFileSystem(ZIP, Map.of("enablePosixFileAttributes", true))) {
            Files.setPosixFilePermissions(
                    home.resolve("bin/holdfast"), Files.getPosixFilePermissions(zip.getPath(NAME, "bin/holdfast")));
        }
        String page = "docs/reference/command-line.md";
        ProcessBuilder shell = new ProcessBuilder(
                        "bash",
                        "-ec",
                        Manual.blockUnder(page, "Command line") + Manual.blockUnder(page, "Export and import"))
                .directory(home.toFile())
                .redirectErrorStream(true);
        shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
        shell.environment().put("HOLDFAST_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");

        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).contains("Sent 3 messages to orders", "parked", "hello", "Imported 3 messages");
    }

    @Test
    void theLicencesNameTheVersionsThatTheBuildUses() throws IOException {
        String build = Manual.text("pom.xml") + Manual.text("cli/pom.xml");

        assertThat(Pattern.compile("`[\\w.]+:[\\w.-]+:([\\d.]+)`")
                        .matcher(Files.readString(home.resolve("licenses/README.md")))
                        .results())
                .isNotEmpty()
                .allSatisfy(library -> assertThat(build).contains(">" + library.group(1) + "</"));
    }

    @Test
    void theRepositoryHasEachLibraryOfTheBomWithItsSourcesAndJavadoc() throws IOException {
        String version = System.getProperty("holdfast.version");
        Path group = home.resolve("repository/io/holdfast");
        List<String> libraries = Pattern.compile("<artifactId>(holdfast-(?!bom).*)</")
                .matcher(Files.readString(group.resolve("holdfast-bom/%s/holdfast-bom-%1$s.pom".formatted(version))))
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(libraries).contains("holdfast-messaging", "holdfast-spring-boot-starter");
        for (String library : libraries) {
            for (String ending : List.of(".pom", ".jar", "-sources.jar", "-javadoc.jar")) {
                assertThat(group.resolve("%1$s/%2$s/%1$s-%2$s%3$s".formatted(library, version, ending)))
                        .isNotEmptyFile();
            }
        }
    }

    /** Its only repositories are the archive's, and this build's own for the plugins and the libraries of others. */
    @Test
    @FullSuite
    void aProjectElsewhereBuildsAgainstTheRepositoryAndGetsNothingElse(@TempDir Path project) throws Exception {
        String repositories = Stream.of(
                        home.resolve("repository"), Path.of(System.getProperty("holdfast.maven.repository")))
                .map(folder -> "<KIND><id>%s</id><url>%s</url></KIND>"
                        .formatted(folder.startsWith(home) ? "archive" : "central", folder.toUri()))
                .collect(Collectors.joining());
        Files.writeString(project.resolve("settings.xml"), "<settings/>");
        Files.writeString(project.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
                  <properties><maven.compiler.release>17</maven.compiler.release></properties>
                  <repositories>%s</repositories><pluginRepositories>%s</pluginRepositories>
                  <dependencyManagement><dependencies><dependency>
                    <groupId>io.holdfast</groupId><artifactId>holdfast-bom</artifactId><version>%s</version><type>pom</type><scope>import</scope>
                  </dependency></dependencies></dependencyManagement>
                  <dependencies><dependency><groupId>io.holdfast</groupId><artifactId>holdfast-messaging</artifactId></dependency></dependencies>
                </project>""".formatted(
                        repositories.replace("KIND", "repository"),
                        repositories.replace("KIND", "pluginRepository"),
                        System.getProperty("holdfast.version")));
        Files.writeString(
                Files.createDirectories(project.resolve("src/main/java")).resolve("Shop.java"),
                "class Shop { jakarta.jms.ConnectionFactory factory = new io.holdfast.jms.HoldfastConnectionFactory(null, null); }");

        Process maven = new ProcessBuilder(
                        Path.of(System.getProperty("holdfast.maven.home"), "bin", "mvn")
                                .toString(),
                        "-B",
                        "-q",
                        "-s",
                        "settings.xml",
                        "-gs",
                        "settings.xml",
                        "-Dmaven.repo.local=" + project.resolve("local"),
                        "-DoutputFile=libraries",
                        "org.apache.maven.plugins:maven-compiler-plugin:3.16.0:compile",
                        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:list")
                .directory(project.toFile())
                .redirectErrorStream(true)
                .start();

        String output = new String(maven.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(maven.waitFor()).as(output).isZero();
        assertThat(project.resolve("target/classes/Shop.class")).exists();
        assertThat(Files.readAllLines(project.resolve("libraries")).stream()
                        .filter(line -> line.contains(":jar:"))
                        .map(line -> line.split(":", -1)[1]))
                .containsExactlyInAnyOrder(
                        "holdfast-messaging",
                        "holdfast-engine",
                        "holdfast-admin",
                        "holdfast-store-core",
                        "holdfast-store-jdbc",
                        "holdfast-store-dialects",
                        "holdfast-store-journal",
                        "jakarta.jms-api",
                        "nanojson");
    }
}
