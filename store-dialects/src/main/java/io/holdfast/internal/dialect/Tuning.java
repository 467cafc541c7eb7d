package io.holdfast.internal.dialect;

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
}
