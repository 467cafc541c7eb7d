package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import java.sql.SQLException;
import java.util.Optional;

/**
 * For a Dialect whose database takes a whole transaction, commit included, in one round trip. No client stands between
 * the statements, so the database itself must check what they change. Each method builds on one of the store's standard
 * statements.
 */
public interface Scripting {
    /** What an error says of the script that met it. */
    enum Failure {
        ROLLED_BACK,
        /** The script was rolled back, and so would any other script be. */
        NOT_UNDERSTOOD,

        OUTCOME_UNKNOWN
    }

    static Optional<Scripting> of(Dialect dialect) {
        return dialect instanceof PostgresDialect ? Optional.of(new PostgresScripting()) : Optional.empty();
    }

    /** Returns the script's first statement, given {@link Tuning#preamble}. */
    String opening(String preamble);

    /**
     * Builds the update of the lease row, whose id is 2, which fails unless the row changes, and returns the row's new address.
     * An extra last parameter takes the last known address, which may be out of date or null.
     */
    String ofLeaseRow(RowChange update, String extraCondition);

    /** Makes each parameter an array, and runs the change for each index. No two indexes may change the same row. */
    String forEach(RowChange change);

    /** Names the type of such an array's elements, for {@link java.sql.Connection#createArrayOf}. */
    String elementType(ColumnType type);

    /** Makes the statement fail unless it changes as many rows as an extra last parameter says. */
    String counted(String statement);

    Failure judge(SQLException error);
}
