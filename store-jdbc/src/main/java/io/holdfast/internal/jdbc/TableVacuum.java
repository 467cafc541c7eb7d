package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Vacuum;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Reclaimer;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a Dialect's {@link Vacuum}. The statements may take minutes, and so get a connection that nothing else waits for. */
final class TableVacuum implements Reclaimer {
    private static final Duration LONGEST = Duration.ofHours(1);

    private final Database database;
    private final Vacuum vacuum;
    private final List<String> tables;

    private List<String> lastHorizon = List.of();
    private boolean warned;
    private volatile @Nullable Statement running;
    private volatile boolean closed;

    TableVacuum(Database database, Vacuum vacuum) {
        this.database = database;
        this.vacuum = vacuum;
        this.tables =
                database.catalog().tables().stream().map(SqlCatalog.Table::name).toList();
    }

    @Override
    public synchronized boolean reclaim() {
        try {
            List<String> horizon = database.shared()
                    .read(connection -> connection.rows(vacuum.horizonQuery(), row -> row.getString(1)));
            if (horizon.equals(lastHorizon)) {
                return !ask(vacuum.dueQuery(tables)).isEmpty();
            }
            lastHorizon = horizon;
            boolean vacuumed = run(ask(vacuum.dueQuery(tables)));
            return run(ask(vacuum.rebuildQuery(tables))) || vacuumed;
        } catch (StoreException e) {
            boolean passing = e.kind() == StoreException.Kind.UNAVAILABLE || closed;
            Database.LOG.log(
                    passing || warned ? Level.DEBUG : Level.WARNING,
                    "The tables could not be vacuumed, and are left to the database's own cleaning. " + e.getMessage());
            warned |= !passing;
            return passing;
        }
    }

    private List<List<String>> ask(String query) {
        return database.shared()
                .read(connection -> connection.rows(
                        query, row -> List.of((String[]) row.getArray(1).getArray())));
    }

    /** Returns whether there was anything to run. */
    private boolean run(List<List<String>> statementsByTable) {
        if (statementsByTable.isEmpty()) {
            return false;
        }
        StoreConnection own = database.open(false);
        try (Statement statement = own.jdbc().createStatement()) {
            own.jdbc().setNetworkTimeout(Runnable::run, Math.toIntExact(LONGEST.toMillis()));
            running = statement;
            for (List<String> statements : statementsByTable) {
                runUnlessLocked(statement, statements);
            }
            return true;
        } catch (SQLException e) {
            throw database.failures().ofStatement(database.dialect(), e, own::isAlive);
        } finally {
            running = null;
            own.close();
        }
    }

    private void runUnlessLocked(Statement statement, List<String> statements) throws SQLException {
        try {
            for (Iterator<String> each = statements.iterator(); each.hasNext() && !closed; ) {
                statement.execute(each.next());
            }
        } catch (SQLException e) {
            if (!database.dialect().isLockTimeout(e)) {
                throw e;
            }
            Database.LOG.log(Level.DEBUG, "A table is locked, and is left for the next vacuum", e);
        }
    }

    /** The server finishes the statement by itself. */
    @Override
    public void abandon() {
        Statement statement = running;
        try {
            if (statement != null) {
                statement.getConnection().abort(Runnable::run);
            }
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "A vacuum's connection could not be closed", e);
        }
    }

    void close() {
        closed = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "A vacuum could not be cancelled", e);
        }
        abandon();
    }
}
