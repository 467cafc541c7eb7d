package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SchemaObject;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Axion, for tests only. Its driver predates JDBC 4, and its errors have neither state nor code. */
public final class AxionDialect implements Dialect {
    private static final Pattern MISSING = Pattern.compile("(?is).*(table .* not found|couldn't resolve column).*");

    @Override
    public String name() {
        return "axion";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("AxionDB");
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case LONG_TEXT -> "VARCHAR(16000000)";
            case IDENTITY -> "LONG DEFAULT {prefix}SEND_ID.nextval";
            case LONG -> "LONG";
            case BINARY -> "VARBINARY(1048576)";
            default -> type.standard();
        };
    }

    /** Axion has no identity columns. */
    @Override
    public List<SchemaObject> schemaObjects() {
        return List.of(new SchemaObject(
                "{prefix}SEND_ID",
                "CREATE SEQUENCE {prefix}SEND_ID",
                "SELECT {prefix}SEND_ID.nextval",
                "DROP SEQUENCE {prefix}SEND_ID"));
    }

    @Override
    public String clockQuery() {
        return "SELECT NOW()";
    }

    /** The timestamp is this JVM's own, so no zone comes into it. */
    @Override
    public long readClock(ResultSet row) throws SQLException {
        return row.getTimestamp(1).toInstant().toEpochMilli();
    }

    @Override
    public String firstRows(String query, int rows) {
        return Queries.limit(query, rows);
    }

    @Override
    public void bindBytes(PreparedStatement statement, int parameter, byte[] bytes) throws SQLException {
        statement.setObject(parameter, bytes);
    }

    @Override
    public byte @Nullable [] readBytes(ResultSet row, int column) throws SQLException {
        return (byte[]) row.getObject(column);
    }

    @Override
    public boolean lacksRowLocks() {
        return true;
    }

    @Override
    public Fault classify(SQLException error) {
        String message = String.valueOf(error.getMessage());
        if (MISSING.matcher(message).matches()) {
            return Fault.SCHEMA;
        }
        return message.contains("violated") ? Fault.REJECTED : Fault.TRANSIENT;
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) {
        return Durability.doubted(
                "Axion is for tests only: it loses commits when its JVM ends without a clean stop, and no setting changes that.");
    }

    @Override
    public Optional<String> driverClass(String url) {
        return url.startsWith("jdbc:axiondb:") ? Optional.of("org.axiondb.jdbc.AxionDriver") : Optional.empty();
    }

    @Override
    public boolean isEmbedded(Connection connection) {
        return true;
    }

    /** Only SHUTDOWN writes the files. A URL with no folder names a database in memory, which SHUTDOWN would empty. */
    @Override
    public void shutDown(Connection last, Connector connector) throws SQLException {
        if (last.getMetaData().getURL().matches("jdbc:axiondb:[^:]*:.+")) {
            Queries.execute(last, "SHUTDOWN");
        }
    }
}
