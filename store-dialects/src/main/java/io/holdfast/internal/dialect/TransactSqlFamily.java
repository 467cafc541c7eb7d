package io.holdfast.internal.dialect;

import io.holdfast.dialect.Dialect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What SQL Server and Sybase have in common. The driver jTDS serves both, and has no {@code setNetworkTimeout}. */
abstract class TransactSqlFamily implements Dialect, SessionSetup, Tuning {
    private static final Pattern SELECT =
            Pattern.compile("(?is)(?:\\s|/\\*.*?\\*/|--[^\\n]*\\n)*+SELECT\\b(?:\\s+(?:DISTINCT|ALL)\\b)?");

    /** In Sybase a column is NOT NULL by default. In SQL Server that depends on options of the session and the database. */
    @Override
    public String nullable() {
        return " NULL";
    }

    @Override
    public String lengthFunction() {
        return "DATALENGTH";
    }

    /** The query may be a user's. */
    @Override
    public String firstRows(String query, int rows) {
        Matcher head = SELECT.matcher(query);
        if (!head.lookingAt()) {
            throw new IllegalArgumentException(
                    "On this database, a paged query in statements.* must begin with SELECT: " + query);
        }
        return head.group() + " TOP " + rows + " " + query.substring(head.end()).stripLeading();
    }

    private boolean isJtds(String url) {
        return url.startsWith("jdbc:jtds:" + name() + ":");
    }

    @Override
    public Optional<String> driverClass(String url) {
        return isJtds(url) ? Optional.of("net.sourceforge.jtds.jdbc.Driver") : Optional.empty();
    }

    /** jTDS takes both time-outs in seconds, where Microsoft's driver takes socketTimeout in milliseconds. */
    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String seconds = Long.toString(Queries.seconds(timeout));
        return isJtds(url) ? Map.of("loginTimeout", seconds, "socketTimeout", seconds) : Map.of();
    }

    /** Says whether the error is a time-out, or comes of a call on a connection that jTDS has closed. */
    static boolean jtdsGaveUp(SQLException error) {
        return "HYT00".equals(error.getSQLState()) || "HY010".equals(error.getSQLState());
    }
}
