package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.dialect.Dialect;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Oracle's traps, held against every table and statement. BLOBs of several sizes are in {@link StandInSmokeTest}. */
class OracleTest {
    private static final String LONGEST_PREFIX = "S".repeat(30) + "." + "P".repeat(16);

    private final Dialect oracle = BuiltIn.dialect("oracle");
    private final Settings settings = Settings.of(Map.of("dialect", "oracle", "tablePrefix", LONGEST_PREFIX));
    private final SqlCatalog catalog = new SqlCatalog(oracle, settings);
    private final String statements = JdbcTools.statements(settings).replaceAll("(?m)^--.*", "");

    private static List<String> all(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    @Test
    void noNameIsLongerThanThirtyCharactersUnderTheLongestPrefix() {
        assertThat(all("(\\w+)", JdbcTools.schema(settings) + statements))
                .contains("P".repeat(16) + "DESTINATION")
                .allSatisfy(name -> assertThat(name).hasSizeLessThanOrEqualTo(30));
        assertThatThrownBy(() -> Settings.of(Map.of("tablePrefix", LONGEST_PREFIX + "P")))
                .hasMessageContaining("tablePrefix");
    }

    @Test
    void noStatementHasALongInListOrSeveralRowsOfValues() {
        assertThat(statements)
                .doesNotContainPattern("(?i)\\bIN\\s*\\((?!\\s*SELECT|\\?(, \\?){0,99}\\))")
                .doesNotContainPattern("\\)\\s*,\\s*\\(");
    }

    @Test
    void aRowLimitComesAfterTheSortAndNeverWithALock() {
        assertThat(oracle.firstRows("select a from t order by a", 5))
                .isEqualTo("SELECT * FROM (select a from t order by a) WHERE ROWNUM <= 5");
        assertThat(statements).contains("ROWNUM").doesNotContainIgnoringCase("FOR UPDATE");
    }

    /** Any other order fails with ORA-24816 once a value is long. */
    @Test
    void blobsAreTheLastColumnsOfEachInsert() {
        List<String> checked = new ArrayList<>();
        for (SqlCatalog.Table table : catalog.tables()) {
            List<String> blobs = all("(\\w+) BLOB", table.create());
            for (String insert : all("INSERT INTO " + Pattern.quote(table.name()) + " \\(([^)]*)\\)", statements)) {
                List<String> columns = all("(\\w+)", insert);
                List<String> bound = columns.stream().filter(blobs::contains).toList();

                assertThat(columns.subList(columns.size() - bound.size(), columns.size()))
                        .isEqualTo(bound);
                checked.addAll(bound);
            }
        }
        assertThat(checked).contains("headers", "body", "content", "name_utf8");
    }

    @Test
    void noStatementRestsOnAnEmptyString() {
        assertThat(all("'([^']*)'", JdbcTools.schema(settings).replaceAll("(?m)^--.*", "") + statements))
                .isNotEmpty()
                .doesNotContain("");
    }

    @Test
    void anEmptyGroupAndEmptyBytesComeBackThoughOracleWouldMakeThemNull() {
        Envelope empty = new Envelope(
                "ID:1", Samples.PRIORITY, 1, 0, 0, Envelope.groupKey(""), Bytes.EMPTY, new Body.Inline(Bytes.EMPTY));
        try (StoreFixture fixture = new StoreFixture(on("HF_EMPTY_"))) {
            Store store = fixture.open();
            Master.takeOver(store, "a").add(Samples.ORDERS, empty);

            assertThat(StoreFixture.contents(store, Samples.ORDERS))
                    .extracting(StoredMessage::envelope)
                    .containsExactly(empty);
        }
    }

    @Test
    void aStandbyOnARacInstanceWhoseClockIsAheadWaitsOutTheSlack() {
        try (StoreFixture master = at("12:00:00");
                StoreFixture ahead = at("12:05:00.999");
                StoreFixture later = at("12:05:01")) {
            Master.takeOver(master.open(), "a");

            assertThat(ahead.open().leaseRow().read().liveHolder()).isPresent();
            assertThat(later.open().leaseRow().read().liveHolder()).isEmpty();
        }
    }

    private static StoreFixture at(String time) {
        return new StoreFixture(JdbcStoreContract.with(
                on("HF_RAC_"), "statements.readClock", "SELECT TIMESTAMP '2030-01-01 " + time + "' FROM DUAL"));
    }

    private static Map<String, String> on(String prefix) {
        return JdbcStoreContract.with(StandIn.ORACLE_ON_H2.settings(), "tablePrefix", prefix);
    }
}
