package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Changes rows through their address, {@code ctid}. If asked to join keys to a table that was empty when analysed, the
 * planner would scan the table. {@code IS TRUE} keeps the planner from joining on the condition, which is still
 * checked.
 */
final class PostgresScripting implements Scripting {

    /** Plain SQL has no RAISE. This cast fails instead, and its text explains the failure in the server's log. */
    private static final String MISCOUNT =
            "CAST('Holdfast takes this batch again, step by step. Rows changed: ' || count(*) AS integer)";

    private static final Pattern NOT_UNDERSTOOD = Pattern.compile("(0A|42)...");

    /** Bad data, a constraint, a read-only or ended transaction, a table in use, and a deadlock or the like. */
    private static final Pattern ROLLED_BACK = Pattern.compile("(22|23|25|55)...|40001|40P01");

    /** A plan for the arrays at hand would look cheaper every time, and so be made every time. */
    @Override
    public String opening(String preamble) {
        return preamble + ", set_config('plan_cache_mode', 'force_generic_plan', true)";
    }

    /** While any session holds an old snapshot, the index leads to every version of the row since its key last changed. */
    @Override
    public String ofLeaseRow(RowChange update, String extraCondition) {
        return """
                WITH changed AS (UPDATE %1$s SET %2$s WHERE (%3$s) IS TRUE
                AND ctid = COALESCE((SELECT ctid FROM %1$s WHERE ctid = CAST(CAST(? AS text) AS tid) AND (id >= 2) IS TRUE),
                    (SELECT ctid FROM %1$s WHERE id >= 2 ORDER BY id DESC LIMIT 1))
                RETURNING ctid AS address)
                SELECT CASE WHEN count(*) = 1 THEN (array_agg(address))[1] ELSE CAST(CAST(%4$s AS text) AS tid) END FROM changed""".formatted(
                        update.table(), update.assignments(), update.condition() + " AND " + extraCondition, MISCOUNT);
    }

    @Override
    public String forEach(RowChange change) {
        List<String> names = new ArrayList<>();
        RowChange named = change.map(sql -> nameParameters(sql, names));
        // Side by side in a select list, the arrays are read in step and not copied first.
        String given = names.stream()
                .map(name -> "unnest(?) AS " + name)
                .collect(Collectors.joining(", ", "(SELECT ", ") given"));
        String joined =
                "%1$s, LATERAL (SELECT ctid AS address FROM %2$s WHERE %3$s OFFSET 0) found WHERE ctid = address AND (%3$s) IS TRUE"
                        .formatted(given, named.table(), named.condition());
        return switch (change.verb()) {
            case INSERT -> named.intoColumns() + " SELECT " + String.join(", ", named.values()) + " FROM " + given;
            case UPDATE -> "UPDATE " + named.table() + " SET " + named.assignments() + " FROM " + joined;
            case DELETE -> "DELETE FROM " + named.table() + " USING " + joined;
        };
    }

    private static String nameParameters(String sql, List<String> names) {
        StringBuilder named = new StringBuilder(sql);
        for (int at = named.indexOf("?"); at >= 0; at = named.indexOf("?")) {
            String name = "p" + names.size();
            names.add(name);
            named.replace(at, at + 1, name);
        }
        return named.toString();
    }

    @Override
    public String elementType(ColumnType type) {
        return switch (type) {
            case INTEGER -> "int4";
            case LONG, IDENTITY -> "int8";
            case BINARY -> "bytea";
            case STRING_ID, TEXT, LONG_TEXT -> "varchar";
        };
    }

    @Override
    public String counted(String statement) {
        return "WITH changed AS (%s RETURNING 1) SELECT %s FROM changed HAVING count(*) <> ?"
                .formatted(statement, MISCOUNT);
    }

    @Override
    public Failure judge(SQLException error) {
        String state = String.valueOf(error.getSQLState());

        if (NOT_UNDERSTOOD.matcher(state).matches()) {
            return Failure.NOT_UNDERSTOOD;
        }
        return state.equals(PostgresDialect.LOCK_NOT_AVAILABLE)
                        || ROLLED_BACK.matcher(state).matches()
                ? Failure.ROLLED_BACK
                : Failure.OUTCOME_UNKNOWN;
    }
}
