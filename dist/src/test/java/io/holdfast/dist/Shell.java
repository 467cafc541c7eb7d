package io.holdfast.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Runs a page's commands as a user's terminal would, and ends whatever they leave running. */
final class Shell {
    private static final String ENDED = "The commands ended with ";

    private Shell() {}

    /** Returns what the commands printed. The folder stands for the user's home. */
    static String run(String commands, Path home, Map<String, String> environment) throws IOException {
        Path log = home.resolve("terminal.log");
        // The shell outlives the commands, so that its servers are still its descendants.
        String script = "trap 'echo " + ENDED + "$?.; read' EXIT\n" + commands;
        ProcessBuilder builder = new ProcessBuilder("bash", "-ec", script)
                .directory(Path.of("..").toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(name -> name.startsWith("JBOSS_"));
        variables.put("HOME", home.toString());
        variables.put("JAVA_HOME", System.getProperty("java.home"));
        variables.put("MAVEN_OPTS", "-Dmaven.repo.local=" + System.getProperty("holdfast.maven.repository"));
        variables.put(
                "PATH",
                Path.of(System.getProperty("holdfast.maven.home"), "bin") + File.pathSeparator + variables.get("PATH"));
        variables.putAll(environment);
        Process shell = builder.start();
        try {
            await().atMost(Duration.ofMinutes(5))
                    .untilAsserted(() -> assertThat(log).content(UTF_8).contains(ENDED));
        } finally {
            shell.descendants().forEach(ProcessHandle::destroyForcibly);
            shell.destroyForcibly();
        }
        String output = Files.readString(log);
        assertThat(output).contains(ENDED + "0.");
        return output;
    }
}
