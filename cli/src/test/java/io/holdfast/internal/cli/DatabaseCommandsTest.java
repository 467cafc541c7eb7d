package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code schema} and {@code check-db}. */
@Timeout(120)
@FullSuite
class DatabaseCommandsTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private int run(String... args) {
        return Cli.run(new PrintWriter(out), new PrintWriter(err), args);
    }

    private String sqlite() {
        return "jdbc:sqlite:" + folder.resolve("db");
    }

    private List<String> tables() throws SQLException {
        try (Connection connection = DriverManager.getConnection(sqlite());
                ResultSet tables = connection.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})) {
            List<String> names = new ArrayList<>();
            while (tables.next()) {
                names.add(tables.getString("TABLE_NAME"));
            }
            return names;
        }
    }

    private List<String> failedChecks() {
        return out.toString().lines().filter(line -> !line.startsWith("ok ")).toList();
    }

    @Test
    void schemaPrintsANamedDialectsDdlWithNoConnection() {
        assertThat(run(
                        "schema",
                        "--set",
                        "dialect=mysql",
                        "--set",
                        "tablePrefix=Shop.mq_",
                        "--set",
                        "statements.stringIdDataType=VARCHAR(128)"))
                .isZero();

        assertThat(out.toString())
                .contains("CREATE TABLE Shop.MQ_MESSAGE", "message_id VARCHAR(128)", "ENGINE=InnoDB")
                .doesNotContain("{");
    }

    @Test
    void schemaDetectsTheDialectAndMakesNothing() throws SQLException {
        assertThat(run("schema", "--statements", "--set", "storeUrl=" + sqlite()))
                .isZero();

        assertThat(out.toString()).contains("-- statements.insertMessage", "unixepoch");
        assertThat(tables()).isEmpty();
    }

    @Test
    void schemaPrintsOnlyTheNewTablesForAnUpgrade() {
        assertThat(run("schema", "--upgrade", "--set", "dialect=oracle")).isZero();

        assertThat(out.toString().lines().filter(line -> line.matches("(CREATE|DROP|ALTER) .*")))
                .containsExactly("CREATE TABLE HF_SEND (", "CREATE TABLE HF_MEMBER (", "CREATE TABLE HF_GRANT (");
        assertThat(run("schema", "--upgrade", "--statements", "--set", "dialect=oracle"))
                .isEqualTo(2);
    }

    @Test
    void schemaAsksForADialect() {
        assertThat(run("schema")).isEqualTo(2);
        assertThat(err.toString()).contains("Set dialect", "postgresql");
    }

    @Test
    void checkDbPassesBesideAStoreAndLeavesOnlyThat() throws SQLException {
        assertThat(run("send", "q", "--text", "kept", "--set", "storeUrl=" + sqlite()))
                .isZero();
        List<String> before = tables();
        out.getBuffer().setLength(0);

        assertThat(run("check-db", "--set", "storeUrl=" + sqlite()))
                .as(out::toString)
                .isZero();

        assertThat(out.toString().lines().map(line -> line.replaceFirst("ok +([^:]*):.*", "$1")))
                .containsExactly(
                        "dialect",
                        "clock",
                        "fencing",
                        "two-phase commit",
                        "large bodies",
                        "look-alike names",
                        "inbox",
                        "grants",
                        "durability",
                        "clean-up");
        assertThat(tables()).isEqualTo(before);
        assertThat(run("receive", "q", "--set", "storeUrl=" + sqlite())).isZero();
        assertThat(out.toString().lines()).endsWith("kept");
    }

    /** An override stands in for a database with that fault. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            clock            | readClock       | SELECT (unixepoch('subsec') + 3600) * 1000
            fencing          | fence           | UPDATE {prefix}LEASE SET last_batch = ?, last_seq = ? WHERE ? + length(?) + ? > 0
            two-phase commit | deleteMessage   | DELETE FROM {prefix}MESSAGE WHERE destination_id = ? AND priority = ? AND seq = ?
            large bodies     | readChunk       | SELECT zeroblob(length(content)) FROM {prefix}CHUNK WHERE owner_id = ? AND chunk_no = ?
            inbox            | advanceWriter   | UPDATE {prefix}WRITER SET last_batch = ? WHERE writer_id = ? AND ? >= 0
            grants           | markGrant       | UPDATE {prefix}GRANT SET state = ? WHERE instance_id = ? AND grant_no = ?
            look-alike names | listDestinations | SELECT id, kind, CAST(lower(name_utf8) AS BLOB) FROM {prefix}DESTINATION
            """)
    void checkDbFindsAFault(String check, String statement, String faulty) throws SQLException {
        assertThat(run("check-db", "--set", "storeUrl=" + sqlite(), "--set", "statements." + statement + "=" + faulty))
                .as(err::toString)
                .isOne();

        assertThat(failedChecks()).singleElement().asString().startsWith("FAIL  " + check);
        assertThat(tables()).isEmpty();
    }

    @Test
    void checkDbRefusesAnOverrideThatWouldReachTheStoreItself() {
        assertThat(run(
                        "check-db",
                        "--set",
                        "storeUrl=" + sqlite(),
                        "--set",
                        "statements.deleteChunks=DELETE FROM HF_CHUNK WHERE owner_id = ?"))
                .isEqualTo(2);

        assertThat(err.toString()).contains("statements.deleteChunks", "{prefix}");
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void checkDbFailsADatabaseThatLosesCommits() {
        assertThat(run("check-db", "--set", "storeUrl=" + sqlite() + "?journal_mode=OFF"))
                .isOne();

        assertThat(failedChecks()).singleElement().asString().contains("durability", "journal_mode is off");
    }

    @Test
    void aDriverThatIsNoJarIsNamed() throws IOException {
        Path text = Files.writeString(folder.resolve("driver.jar"), "<html>");

        assertThat(run("check-db", "--driver", text.toString(), "--set", "storeUrl=" + sqlite()))
                .isEqualTo(2);
        assertThat(err.toString()).contains("driver.jar is not a jar");
    }
}
