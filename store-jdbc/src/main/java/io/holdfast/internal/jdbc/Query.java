package io.holdfast.internal.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A query's text, with the values of its parameters. */
record Query(String text, List<Object> values) {
    static Query of(String text, Object... values) {
        return new Query(text, List.of(values));
    }

    static Query union(List<Query> parts) {
        return parts.size() == 1 ? parts.get(0) : join(parts, "(%s)", " UNION ALL ");
    }

    static Query join(List<Query> parts, String formOfEach, String between) {
        return new Query(
                parts.stream()
                        .map(part -> formOfEach.replace("%s", part.text()))
                        .collect(Collectors.joining(between)),
                parts.stream().flatMap(part -> part.values().stream()).toList());
    }

    Query map(UnaryOperator<String> change) {
        return new Query(change.apply(text), values);
    }

    <T> List<T> run(StoreConnection connection, StoreConnection.RowReader<T> reader) throws SQLException {
        return connection.rows(text, reader, values.toArray());
    }
}
