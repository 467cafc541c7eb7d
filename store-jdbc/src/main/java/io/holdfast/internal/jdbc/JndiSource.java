package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Borrows from a container's DataSource. It is looked up each time, since it may come late or be restarted. */
final class JndiSource implements ConnectionSource {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final String name;
    private @Nullable SQLException refusal;
    private long pauseNanos;
    private long retryAtNanos;

    JndiSource(String name) {
        this.name = name;
    }

    /** A server logs a stack trace for each connection that it cannot make, so after a failure this node's threads share one try. */
    @Override
    public Connection connect() throws SQLException {
        checkIsDue();
        try {
            Connection connection = borrow();
            note(null);
            return connection;
        } catch (SQLException e) {
            note(e);
            throw e;
        }
    }

    private synchronized void checkIsDue() throws SQLException {
        long now = System.nanoTime();
        if (refusal != null && now - retryAtNanos < 0) {
            throw refusal;
        }
        retryAtNanos = now + pauseNanos;
    }

    private synchronized void note(@Nullable SQLException failure) {
        refusal = failure;
        pauseNanos = failure == null ? 0 : Math.min(Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos), LONGEST_PAUSE_NANOS);
        retryAtNanos = System.nanoTime() + pauseNanos;
    }

    private Connection borrow() throws SQLException {
        Object found = lookUp();
        if (found instanceof DataSource dataSource) {
            return dataSource.getConnection();
        }
        throw StoreException.misconfigured("dataSourceJndiName %s names a %s. Give the name of a javax.sql.DataSource."
                .formatted(name, found.getClass().getName()));
    }

    @SuppressWarnings("BanJNDI") // The name is the administrator's own setting.
    private Object lookUp() {
        try {
            InitialContext context = new InitialContext();
            try {
                return context.lookup(name);
            } finally {
                context.close();
            }
        } catch (NamingException e) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "dataSourceJndiName %s is not bound. Define that DataSource, or correct the name.".formatted(name),
                    e);
        }
    }

    @Override
    public boolean isPool() {
        return true;
    }
}
