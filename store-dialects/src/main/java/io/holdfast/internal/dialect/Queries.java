package io.holdfast.internal.dialect;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the dialects share in asking a database about itself. */
final class Queries {
    static final Durability IN_MEMORY = Durability.doubted(
            "The database is in memory, so every message is lost when its JVM ends. Name a file in its URL.");

    private Queries() {}

    /** Returns the first column of each row, with an empty string for null. */
    static List<String> column(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(requireNonNullElse(rows.getString(1), "").strip());
            }
            return values;
        }
    }

    /** Returns an empty string if there is no row. */
    static String value(Connection connection, String query) throws SQLException {
        return column(connection, query).stream().findFirst().orElse("");
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Returns no rows from a system view that this user may not read, which is no sign of a wrong setting. */
    static List<String> ifReadable(Dialect dialect, Connection connection, String query) throws SQLException {
        try {
            return column(connection, query);
        } catch (SQLException e) {
            if (dialect.classify(e) != Fault.SCHEMA) {
                throw e;
            }
            return List.of();
        }
    }

    static boolean namesSeveralHosts(Connection connection) throws SQLException {
        return namesSeveralHosts(String.valueOf(connection.getMetaData().getURL()));
    }

    static boolean namesSeveralHosts(String url) {
        return url.matches("(?s)[^/]*//[^/?]*,.*");
    }

    /** Returns the tables on which a message's fate depends. */
    static List<String> tablesOfMessages(String prefix) {
        return Stream.of(
                        "LEASE",
                        "EPOCH",
                        "DESTINATION",
                        "MESSAGE",
                        "BODY",
                        "CHUNK",
                        "BRANCH",
                        "INBOX",
                        "WRITER",
                        "MEMBER",
                        "GRANT",
                        "TIMER",
                        "SUBSCRIPTION",
                        "DEDUP")
                .map(prefix::concat)
                .toList();
    }

    /** Rounds up, since a limit of no seconds means none to most databases. */
    static long seconds(Duration limit) {
        return limit.plusMillis(999).toSeconds();
    }

    static String limit(String query, int rows) {
        return query + " LIMIT " + rows;
    }
}
