package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** HyperSQL. It has no lock time-out. */
public final class HsqldbDialect implements Dialect {

    @Override
    public String name() {
        return "hsqldb";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("HSQL Database Engine");
    }

    /** A BLOB would be kept in a file of its own, whose space comes back only at a checkpoint. */
    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case BINARY -> "VARBINARY(1048576)";
            case LONG_TEXT -> "VARCHAR(16000000)";
            default -> type.standard();
        };
    }

    /** By default a table is kept whole in the heap. */
    @Override
    public String createTable(String standard, boolean hot) {
        return standard.replace("CREATE TABLE", "CREATE CACHED TABLE");
    }

    @Override
    public String clockQuery() {
        return "VALUES UNIX_MILLIS()";
    }

    /** Errors of the files have the state S1000. */
    @Override
    public Fault classify(SQLException error) {
        return "S1000".equals(error.getSQLState()) ? Fault.TRANSIENT : Fault.bySqlState(error);
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            case "S1000/-451" -> Optional.of(Fault.IN_USE);
            case "S1000/-465" -> Optional.of(Fault.NO_SUCH_DATABASE);
            default -> Optional.empty();
        };
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        if (isInMemory(connection)) {
            return Queries.IN_MEMORY;
        }
        if (property(connection, "hsqldb.log_data").equals("false")) {
            return Durability.doubted(
                    "HSQLDB keeps no log, so a crash loses all since its last checkpoint. Run SET FILES LOG TRUE.");
        }
        if (!property(connection, "hsqldb.write_delay").equals("false")) {
            try {
                Queries.execute(connection, "SET FILES WRITE DELAY FALSE");
            } catch (SQLException e) {
                return Durability.doubted(
                        "hsqldb.write_delay is on, so a crash can lose the last commits. Have an administrator run SET FILES WRITE DELAY FALSE.");
            }
        }
        return Durability.ASSURED;
    }

    private static String property(Connection connection, String name) throws SQLException {
        String query = "SELECT PROPERTY_VALUE FROM INFORMATION_SCHEMA.SYSTEM_PROPERTIES WHERE PROPERTY_NAME = '";
        return Queries.value(connection, query + name + "'");
    }

    private static boolean isInMemory(Connection connection) throws SQLException {
        return connection.getMetaData().getURL().matches("(?i)jdbc:hsqldb:(mem|res):.*");
    }

    @Override
    public boolean isEmbedded(Connection connection) throws SQLException {
        return !connection.getMetaData().getURL().matches("(?i)jdbc:hsqldb:(hsqls?|https?):.*");
    }

    @Override
    public void shutDown(Connection last, Connector connector) throws SQLException {
        String sessions = "SELECT COUNT(*) FROM INFORMATION_SCHEMA.SYSTEM_SESSIONS";
        if (!isInMemory(last) && Queries.value(last, sessions).equals("1")) {
            Queries.execute(last, "SHUTDOWN");
        }
    }
}
