package io.holdfast.internal.dialect;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An insert, update or delete of one row, in its parts, so that a Dialect can build a statement for many rows.
 *
 * @param values one for each column: SQL with one parameter mark or none
 * @param condition empty for an insert
 */
public record RowChange(Verb verb, String table, List<String> columns, List<String> values, String condition) {
    public enum Verb {
        INSERT,
        UPDATE,
        DELETE
    }

    /** The columns are separated by a comma and a space, and each takes a parameter. */
    public static RowChange insert(String table, String columns) {
        return of(Verb.INSERT, table, List.of(columns.split(", ")), "");
    }

    public static RowChange update(String table, String columns, String condition) {
        return of(Verb.UPDATE, table, List.of(columns.split(", ")), condition);
    }

    public static RowChange delete(String table, String condition) {
        return of(Verb.DELETE, table, List.of(), condition);
    }

    private static RowChange of(Verb verb, String table, List<String> columns, String condition) {
        return new RowChange(verb, table, columns, Collections.nCopies(columns.size(), "?"), condition);
    }

    /** Gives a column fixed SQL in place of its parameter. */
    public RowChange with(String column, String value) {
        List<String> others = new ArrayList<>(values);
        others.set(columns.indexOf(column), value);
        return new RowChange(verb, table, columns, others, condition);
    }

    /** Applies the function to the table, each value and the condition, in the order of the statement's text. */
    public RowChange map(UnaryOperator<String> sql) {
        return new RowChange(
                verb, sql.apply(table), columns, values.stream().map(sql).toList(), sql.apply(condition));
    }

    String intoColumns() {
        return "INSERT INTO " + table + " (" + String.join(", ", columns) + ")";
    }

    String assignments() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i) + " = " + values.get(i))
                .collect(Collectors.joining(", "));
    }

    public String text() {
        return switch (verb) {
            case INSERT -> intoColumns() + " VALUES (" + String.join(", ", values) + ")";
            case UPDATE -> "UPDATE " + table + " SET " + assignments() + " WHERE " + condition;
            case DELETE -> "DELETE FROM " + table + " WHERE " + condition;
        };
    }
}
