package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A grant of the last message of a backlog, for tests of the plan that reads it. */
final class GrantsInBacklog {
    static final int BACKLOG = 20_000;

    /** Enough for the driver to prepare the statement, and for the server to settle on its plan. */
    static final int READS = 20;

    private GrantsInBacklog() {}

    static void makeAndRead(Store store) {
        for (int i = 0; i < READS; i++) {
            assertThat(store.grants().read("node", 0)).isEmpty();
        }
        Master master = Master.takeOver(store, "a");
        StoredMessage last = master.add(
                        ORDERS, Collections.nCopies(BACKLOG, message("backlog")).toArray(Envelope[]::new))
                .get(BACKLOG - 1);
        master.write(Change.NONE.withGrants(
                List.of(new Grant(new Grant.Id("node", 1), last.position(), Bytes.EMPTY)), List.of()));
        for (int i = 0; i < READS; i++) {
            assertThat(store.grants().read("node", 0))
                    .extracting(Grant.Row::message)
                    .containsExactly(last);
        }
    }

    static String explain(Statement sql, String explain, Map<String, String> settings, String dialect)
            throws SQLException {
        SqlCatalog catalog = new SqlCatalog(BuiltIn.dialect(dialect), Settings.of(settings));
        String query = catalog.dialect().firstRows(catalog.text(Sql.PAGE_GRANTS), 256);
        StringBuilder plan = new StringBuilder();
        try (ResultSet rows = sql.executeQuery(
                explain + " " + query.replaceFirst("\\?", "'node'").replace("?", "0"))) {
            while (rows.next()) {
                plan.append(rows.getString(1)).append('\n');
            }
        }
        return plan.toString();
    }
}
