package io.holdfast.internal.dialect;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The extensions of PostgreSQL's JDBC driver, by reflection: in a server, Holdfast cannot link against the driver. */
record PostgresDriver(Class<?> api, Object connection) {

    private static final ClassValue<Optional<Class<?>>> API = new ClassValue<>() {
        @Override
        protected Optional<Class<?>> computeValue(Class<?> array) {
            try {
                return Optional.of(Class.forName("org.postgresql.PGConnection", false, array.getClassLoader()));
            } catch (ClassNotFoundException e) {
                return Optional.empty();
            }
        }
    };

    /** Returns nothing for another driver, or for a pool that does not unwrap its connections. */
    static Optional<PostgresDriver> behind(Connection connection) throws SQLException {
        // Pools wrap connections and statements but not arrays, so an array leads to the driver's class loader.
        Class<?> api = API.get(connection.createArrayOf("int4", new Integer[0]).getClass())
                .orElse(null);
        return api != null && connection.isWrapperFor(api)
                ? Optional.of(new PostgresDriver(api, connection.unwrap(api)))
                : Optional.empty();
    }

    /** Returns the process id that the client was given at login. A pooler makes one up. */
    String announcedProcess() throws SQLException {
        return get("getBackendPID").toString();
    }

    boolean usesSimpleProtocol() throws SQLException {
        return get("getPreferQueryMode").toString().equals("SIMPLE");
    }

    /** Stops the driver from naming statements on the server, its own COMMIT among them. */
    SessionSetup.Undo stopNamingStatements() throws SQLException {
        Object found = get("getPrepareThreshold");
        setPrepareThreshold(0);
        return () -> setPrepareThreshold(found);
    }

    /** Returns the texts of the notifications that have come. Without a time-out, the driver would miss some on TLS. */
    List<String> notifications() throws SQLException {
        try {
            Method getNotifications = api.getMethod("getNotifications", int.class);
            Method getParameter =
                    getNotifications.getReturnType().getComponentType().getMethod("getParameter");
            List<String> texts = new ArrayList<>();
            for (Object notification :
                    requireNonNullElse((Object[]) getNotifications.invoke(connection, 1), new Object[0])) {
                texts.add((String) getParameter.invoke(notification));
            }
            return texts;
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof SQLException lost
                    ? lost
                    : new SQLException("PostgreSQL's driver gave no notifications", "0A000", e);
        }
    }

    private void setPrepareThreshold(Object threshold) throws SQLException {
        try {
            api.getMethod("setPrepareThreshold", int.class).invoke(connection, threshold);
        } catch (ReflectiveOperationException e) {
            throw new SQLException("PostgreSQL's driver did not take a prepareThreshold", e);
        }
    }

    private Object get(String getter) throws SQLException {
        try {
            return api.getMethod(getter).invoke(connection);
        } catch (ReflectiveOperationException e) {
            throw new SQLException("PostgreSQL's driver did not answer " + getter, e);
        }
    }
}
