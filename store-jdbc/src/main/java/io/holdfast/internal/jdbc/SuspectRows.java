package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Inbox;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The rows that writes needed when they met a lock. A later write probes these rows with NOWAIT, so that a locked row
 * blocks the writer only once.
 */
final class SuspectRows {
    private static final int MAX_ROWS = 2000;

    private final SqlCatalog catalog;
    private final Optional<String> noWait;

    /** Of MessageRef, BranchId, Grant.Id and Inbox.End, oldest first. */
    private final Set<Object> rows = new LinkedHashSet<>();

    SuspectRows(SqlCatalog catalog) {
        this.catalog = catalog;
        this.noWait = Tuning.of(catalog.dialect()).lockWithoutWaiting();
    }

    /** Runs the write in a transaction, and remembers the rows that it needed if it met a lock. */
    <T> T transact(ConnectionPool pool, Supplier<List<Object>> needed, ConnectionPool.Work<T> write) {
        try {
            T result = pool.transact(write);
            clear(needed);
            return result;
        } catch (StoreException e) {
            if (e.isRowLocked() && noWait.isPresent()) {
                suspect(needed);
            }
            throw e;
        }
    }

    private synchronized void suspect(Supplier<List<Object>> needed) {
        needed.get().stream().limit(MAX_ROWS).forEach(rows::add);
        rows.stream().limit(Math.max(0, rows.size() - MAX_ROWS)).toList().forEach(rows::remove);
    }

    private synchronized void clear(Supplier<List<Object>> needed) {
        suspectsIn(needed).forEach(rows::remove);
    }

    synchronized List<Object> suspectsIn(Supplier<List<Object>> needed) {
        return rows.isEmpty()
                ? List.of()
                : needed.get().stream().filter(rows::contains).toList();
    }

    /** The rows are listed only when asked for, since most writes meet no lock. */
    static Supplier<List<Object>> neededBy(Change change) {
        return () -> {
            List<Object> needed = new ArrayList<>(change.deliveries().removes());
            change.grants().ended().forEach(grant -> needed.add(grant.id()));
            change.deliveries().counts().forEach(count -> needed.add(count.ref()));
            change.inbox().drained().forEach(row -> needed.add(new Inbox.End(row.writer(), row.number())));
            List<Branch> holders = new ArrayList<>(change.branches().prepares());
            for (Change.Settlement settlement : change.branches().settlements()) {
                needed.add(settlement.branch().id());
                holders.add(settlement.branch());
            }
            holders.forEach(branch -> branch.consumed().forEach(consumed -> needed.add(consumed.ref())));
            return needed;
        };
    }

    /** Fails at once if a needed suspect row is locked. The rows' destinations must have been resolved. */
    void probe(StoreConnection connection, Destinations destinations, Supplier<List<Object>> needed)
            throws SQLException {
        for (Object row : suspectsIn(needed)) {
            if (row instanceof MessageRef ref) {
                probe(connection, Sql.PROBE_MESSAGE, destinations.idOf(ref.destination()), ref.lane(), ref.sequence());
            } else if (row instanceof Grant.Id grant) {
                probe(connection, Sql.PROBE_GRANT, grant.node(), grant.number());
            } else if (row instanceof Inbox.End entry && entry.writer().equals(SendRow.WRITER)) {
                probe(connection, Sql.PROBE_SEND, entry.number());
            } else if (row instanceof Inbox.End entry) {
                probe(connection, Sql.PROBE_POST, entry.writer(), entry.number());
            } else {
                probe(connection, Sql.PROBE_BRANCH, ((BranchId) row).digest());
            }
        }
    }

    private void probe(StoreConnection connection, Sql query, Object... key) throws SQLException {
        connection.rows(catalog.text(query) + " " + noWait.orElseThrow(), row -> true, key);
    }
}
