package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.SessionSetting;
import io.holdfast.internal.dialect.Notifications;
import io.holdfast.internal.dialect.SessionSetup;
import io.holdfast.internal.dialect.SessionSetup.Undo;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JDBC connection set up for the Store. Its settings are restored on return, since it may belong to a pool. */
final class BorrowedConnection implements SessionSetup.Session {

    static final int ALIVE_WAIT_SECONDS = 2;

    private final Connection connection;
    private final Dialect dialect;
    private final SessionSetup setup;

    private final Deque<Undo> undos = new ArrayDeque<>();
    private boolean autoCommit = true;
    private Duration lockWait;
    private boolean isolatesEachTransaction;
    private boolean isolated;
    private boolean autoCommitsDurably = true;
    private boolean keepsStatements = true;
    private @Nullable String causalValue;
    private boolean shared;
    private Notifications.@Nullable Listener listener;

    private BorrowedConnection(Connection connection, Dialect dialect, Duration lockWait) {
        this.connection = connection;
        this.dialect = dialect;
        this.setup = SessionSetup.of(dialect);
        this.lockWait = lockWait;
    }

    /** For a connection in the application's transaction. {@link #restore} undoes the set-up. */
    static BorrowedConnection ofCaller(Connection connection, Dialect dialect) throws SQLException {
        BorrowedConnection borrowed = new BorrowedConnection(connection, dialect, Duration.ZERO);
        if (borrowed.setup.isShared(connection)) {
            borrowed.setup.avoidNamedStatements(borrowed);
        }
        return borrowed;
    }

    static BorrowedConnection setUp(
            Connection connection, Dialect dialect, Duration timeout, Duration lockWait, Optional<SessionSetting> more)
            throws SQLException {
        BorrowedConnection borrowed = new BorrowedConnection(connection, dialect, lockWait);
        try {
            borrowed.boundNetworkWaits(timeout);
            borrowed.turnAutoCommitOn();
            borrowed.shared = borrowed.setup.isShared(connection);
            if (borrowed.shared) {
                borrowed.setup.avoidNamedStatements(borrowed);
            }
            borrowed.readCommitted();
            borrowed.apply(dialect.lockWait(lockWait));
            borrowed.apply(more);
            borrowed.setup.setUp(borrowed);
            borrowed.autoCommitsDurably = borrowed.setup.autoCommitsDurably(connection);
            borrowed.keepsStatements = borrowed.setup.keepsStatements(connection);
            return borrowed;
        } catch (SQLException | RuntimeException e) {
            borrowed.close();
            throw e;
        }
    }

    /** For a member of a cluster. A failure closes the connection. */
    void readCausally() throws SQLException {
        Optional<SessionSetting> setting = dialect.causalReads();
        try {
            apply(setting);
            causalValue = setting.isPresent() ? found(setting.get()) : null;
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** A driver with several hosts may move to another member without a word, and leave the settings behind. */
    private void checkSameSession() throws SQLException {
        if (causalValue != null
                && !causalValue.equals(found(dialect.causalReads().orElseThrow()))) {
            throw new SQLTransientConnectionException(
                    "The driver has replaced the session, and its settings are gone", "08000");
        }
    }

    private void boundNetworkWaits(Duration timeout) {
        try {
            // The driver is asked past any pool, since HikariCP drops a connection that lacks a feature.
            int found = connection.unwrap(Connection.class).getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
            undos.push(() -> connection.setNetworkTimeout(Runnable::run, found));
        } catch (SQLException | AbstractMethodError e) {
            // An embedded database has no network. If the connection is dead instead, the next call says so.
            Database.LOG.log(Level.TRACE, "The driver has no network time-out", e);
        }
    }

    private void turnAutoCommitOn() throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.setAutoCommit(true);
            undos.push(() -> connection.setAutoCommit(false));
        }
    }

    /** On a shared session the level would pass to other clients, and the next transaction might not have it. */
    private void readCommitted() throws SQLException {
        int found = connection.getTransactionIsolation();
        if (found == Connection.TRANSACTION_READ_COMMITTED || dialect.lacksRowLocks()) {
            return;
        }
        if (shared) {
            isolatesEachTransaction = true;
        } else {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            undos.push(() -> connection.setTransactionIsolation(found));
        }
    }

    private void apply(Optional<SessionSetting> wanted) throws SQLException {
        if (wanted.flatMap(SessionSetting::restore).isEmpty()) {
            return;
        }
        SessionSetting setting = wanted.orElseThrow();
        String restore = setting.restore().orElseThrow().replace("{found}", found(setting));
        execute(setting.apply());
        undos.push(() -> execute(restore));
    }

    private String found(SessionSetting setting) throws SQLException {
        if (setting.read().isEmpty()) {
            return "";
        }
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(setting.read().get())) {
            row.next();
            long value = row.getLong(1);
            return row.wasNull() ? "NULL" : Long.toString(value);
        }
    }

    @Override
    public Connection connection() {
        return connection;
    }

    @Override
    public void onReturn(Undo undo) {
        undos.push(undo);
    }

    /** Must come before each statement, since the first of a transaction fixes its isolation level. */
    void isolate() throws SQLException {
        if (isolatesEachTransaction && !autoCommit && !isolated) {
            isolated = true;
            execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
    }

    /** Listens from the first call on. A session that a pooler shares hears nothing. */
    List<String> notifications(Notifications dialects, String channel) throws SQLException {
        if (listener == null) {
            listener = shared ? List::of : dialects.listen(this, channel).orElse(List::of);
        }
        return listener.take();
    }

    boolean autoCommitsDurably() {
        return autoCommitsDurably;
    }

    boolean keepsStatements() {
        return keepsStatements;
    }

    /** Has the driver cancel a write that waits too long for a lock, where no setting of the session can. */
    void boundLockWait(Statement write) throws SQLException {
        if (setup.needsQueryTimeout()) {
            write.setQueryTimeout(Math.toIntExact(lockWait.plusMillis(999).toSeconds()));
        }
    }

    void commit() throws SQLException {
        Optional<String> durable = setup.durableCommit();
        if (durable.isPresent()) {
            execute(durable.get());
        }
        isolated = false;
        // Even after the COMMIT statement, since a pool learns of the commit only from this call.
        connection.commit();
    }

    void rollback() throws SQLException {
        isolated = false;
        connection.rollback();
    }

    void execute(String sql) throws SQLException {
        isolate();
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    void begin(boolean transactional) throws SQLException {
        if (autoCommit == transactional) {
            connection.setAutoCommit(!transactional);
            autoCommit = !transactional;
        }

        checkSameSession();
    }

    boolean inTransaction() {
        return !autoCommit;
    }

    /** Comes after each {@link #begin}. A setting that lasts for the session is sent only when it changes. */
    void limitLockWait(Duration limit) throws SQLException {
        SessionSetting setting = dialect.lockWait(limit).orElse(null);
        if (setting != null && (setting.restore().isPresent() ? !limit.equals(lockWait) : inTransaction())) {
            execute(setting.apply());
        }
        lockWait = limit;
    }

    /** Rolls back any open transaction, restores the settings and closes the connection. */
    void close() {
        try (connection) {
            try {
                if (!autoCommit) {
                    rollBackOrAbort();
                    connection.setAutoCommit(true);
                }
                restore();
            } finally {
                invalidateIfDead();
            }
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "A connection did not close cleanly", e);
        }
    }

    /** Unless it is set up to check, WildFly's pool lends a dead connection again for ever. JDBC has no way to tell a pool. */
    private void invalidateIfDead() throws SQLException {
        try {
            if (connection.getClass().getName().startsWith("org.jboss.jca.")
                    && !connection.isClosed()
                    && !connection.isValid(ALIVE_WAIT_SECONDS)) {
                connection.getClass().getMethod("invalidate").invoke(connection);
            }
        } catch (ReflectiveOperationException e) {
            Database.LOG.log(Level.DEBUG, "The pool could not be told of a dead connection", e);
        }
    }

    /** Some drivers and pools commit what is open at a close. */
    private void rollBackOrAbort() throws SQLException {
        try {
            connection.rollback();
        } catch (SQLException e) {
            connection.abort(Runnable::run);
            throw e;
        }
    }

    /** Undoes every change of a setting, and goes on if an undo fails. */
    void restore() {
        for (Undo undo = undos.poll(); undo != null; undo = undos.poll()) {
            try {
                undo.run();
            } catch (SQLException e) {
                Database.LOG.log(Level.DEBUG, "A setting of a connection could not be restored", e);
            }
        }
    }
}
