package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import java.time.Duration;
import java.util.Optional;

/** How a built-in Dialect saves round trips. Not public API, since it depends on the store's own statements. */
public interface Tuning {
    static Tuning of(Dialect dialect) {
        return dialect instanceof Tuning own ? own : new Tuning() {};
    }

    /**
     * Returns a query that sets the current transaction up, and is sent in one string with the transaction's first
     * statement. The query must set the limits that no SessionSetting does.
     */
    default Optional<String> preamble(Duration lockWait, Duration silenceLimit) {
        return Optional.empty();
    }

    /** Returns a query that tries to take the lock of {@code locker=row-lock}, where a locked row would do harm. The query says whether it has. */
    default Optional<String> mutexQuery() {
        return Optional.empty();
    }

    /** For a database where a row that every Batch changes gets slower to find, for as long as any session holds an old snapshot. */
    default Optional<LeaseRowMove> leaseRowMove() {
        return Optional.empty();
    }

    /**
     * How the lease's row leaves its old versions behind, under a higher key.
     *
     * @param condition finds the row wherever it is
     * @param statement takes the new key twice, and does nothing unless that key is higher
     */
    record LeaseRowMove(String condition, String statement) {}

    /** Returns the condition that finds a much changed row by its key, which is a parameter. An update that has waited for the row may miss it. */
    default String oftenChangedRow(String table, String key) {
        return key + " = ?";
    }

    default Optional<Vacuum> vacuum() {
        return Optional.empty();
    }

    /** Returns the words that make a query lock its rows, and fail at once if another session has one. */
    default Optional<String> lockWithoutWaiting() {
        return Optional.empty();
    }

    /**
     * Says whether the clock query gives milliseconds, and whether both that query and {@link
     * Dialect#liveSessionQuery()} may stand in another query's select list. Reading the lease then takes one statement.
     */
    default boolean nestsQueries() {
        return false;
    }

    /** Returns an outer join that looks each row up by the primary key of the table, however large that table is. */
    default String joinByKey(String table, String alias, String key) {
        return "LEFT OUTER JOIN %s %s ON %s".formatted(table, alias, key);
    }

    /** Returns the statements by which the application's transaction does its messaging work in one round trip. */
    default Optional<Posting> posting() {
        return Optional.empty();
    }

    /**
     * Each statement first takes the values of an inbox row, and inserts that row.
     *
     * @param send then takes the store's id, and inserts nothing in another store
     * @param consume then takes the node, and the numbers of its grants with commas between. It marks those that are open as consumed, and counts them.
     */
    record Posting(String send, String consume) {}

    /** Returns the function that measures a {@link ColumnType#LONG_TEXT}, in characters or in bytes. */
    default String lengthFunction() {
        return "LENGTH";
    }

    /** Returns the functions from which the monitoring views are made, if this database has views. */
    default Optional<ViewFunctions> viewFunctions() {
        return Optional.empty();
    }

    /** Says whether the server may tell a table's name from the same name in lower case. */
    default boolean mayMindCaseOfTables() {
        return false;
    }
}
