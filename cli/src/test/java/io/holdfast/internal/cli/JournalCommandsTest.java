package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class JournalCommandsTest {
    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String journal, String... args) {
        out.getBuffer().setLength(0);
        return Cli.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.concat(
                                Stream.of(
                                        "--set",
                                        "storeUrl=journal:" + folder.resolve(journal),
                                        "--set",
                                        "segmentBytes=64KiB"),
                                Stream.of(args))
                        .toArray(String[]::new));
    }

    @Test
    void repairListsWhatIsLostAndSavesTheRest() throws IOException {
        Stream.of("lost", "saved")
                .forEach(text ->
                        assertThat(run("old", "send", "orders", "--text", text)).isZero());
        Path segment = folder.resolve("old/0000000001.log");
        Files.writeString(
                segment,
                Files.readString(segment, StandardCharsets.ISO_8859_1).replace("lost", "LOST"),
                StandardCharsets.ISO_8859_1);
        Files.delete(folder.resolve("old/index"));
        assertThat(run("old", "status")).isOne();
        assertThat(err.toString()).contains("0000000001.log at offset", "holdfast repair");

        assertThat(run("old", "repair", folder.resolve("new").toString())).isEqualTo(ExitCode.LOSSES);

        assertThat(out.toString())
                .containsPattern("Message ID:\\S+ of queue 'orders' is lost")
                .contains("Saved 1 message and 0 branches");
        assertThat(run("new", "receive", "orders")).isZero();
        assertThat(out.toString().lines()).containsExactly("saved");
    }

    @Test
    void repairOverwritesNothingAndNeedsAJournal() {
        run("old", "send", "orders", "--text", "kept");

        assertThat(run("old", "repair", folder.resolve("old").toString())).isEqualTo(2);
        assertThat(run("none", "repair", folder.resolve("new").toString())).isEqualTo(2);

        assertThat(err.toString()).contains("must be a new or an empty folder", "holds no journal");
        assertThat(folder.resolve("none")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"schema", "check-db"})
    void commandsForDatabasesSaySo(String command) {
        assertThat(run("old", command)).isEqualTo(2);

        assertThat(err.toString()).contains("storeUrl names a journal");
    }
}
