package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.dialect.Fault;
import io.holdfast.internal.jdbc.StoreConnection.RowReader;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.work.PollPause;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads who holds the lease, in one statement where possible, since every node does so several times a second. */
final class LeaseReader {
    /** What a read of the lease has seen beside the lease. A standby does not look at the inbox, and so has {@code posts}. */
    record Look(long atNanos, boolean posts, long lastBatch) {}

    private final Database database;
    private final boolean nested;
    private final OptionalStatement sessionLookup;

    /** The session that {@link #hasSession} last asked about. The next read of the lease looks for it too. */
    private final AtomicReference<@Nullable String> watched = new AtomicReference<>();

    private final AtomicReference<@Nullable String> seenAlive = new AtomicReference<>();

    private volatile @Nullable Look lastLook;

    LeaseReader(Database database) {
        this.database = database;
        this.sessionLookup = new OptionalStatement(
                database,
                "The database does not show its sessions, so a takeover after a crash waits for the lease to run out.");
        this.nested = database.catalog().nestsQueries();
    }

    /** @param asMaster whether to look at the inbox too, where that costs no request */
    LeaseState read(boolean asMaster) {
        return database.lease()
                .read(connection -> nested ? readAtOnce(connection, asMaster) : readSeparately(connection))
                .orElseThrow(LeaseTable::rowIsGone);
    }

    /** The clock first, so that a pause between the two reads makes the lease look longer, never shorter. */
    private Optional<LeaseState> readSeparately(StoreConnection connection) throws SQLException {
        long now = connection.now();
        return connection.queryOne(Sql.READ_HOLDER, row -> stateIn(row, now));
    }

    private Optional<LeaseState> readAtOnce(StoreConnection connection, boolean asMaster) throws SQLException {
        String session = watched.getAndSet(null);
        seenAlive.set(null);
        try {
            return readAtOnce(connection, session, asMaster);
        } catch (SQLException e) {
            if (session == null || database.dialect().classify(e) != Fault.SCHEMA) {
                throw e;
            }
            // The right to see sessions may have been revoked since the last look.
            return readAtOnce(connection, null, asMaster);
        }
    }

    private Optional<LeaseState> readAtOnce(StoreConnection connection, @Nullable String session, boolean asMaster)
            throws SQLException {
        long beganNanos = System.nanoTime();
        Query mayHavePosts = asMaster ? lookAtInbox() : Query.of("TRUE");
        String isAlive = session == null ? "FALSE" : "EXISTS (" + liveSessionQuery() + ")";
        String query = "SELECT lease_row.*, (%s), %s, %s, (%s) FROM (%s) lease_row"
                .formatted(
                        database.catalog().clock(),
                        isAlive,
                        mayHavePosts.text(),
                        database.catalog().expand("SELECT last_batch FROM {prefix}LEASE WHERE {lease_row}"),
                        database.catalog().text(Sql.READ_HOLDER));
        RowReader<LeaseState> reader = row -> {
            seenAlive.set(row.getBoolean(10) ? session : null);
            lastLook = new Look(beganNanos, row.getBoolean(11), row.getLong(12));
            return stateIn(row, row.getLong(9));
        };
        List<Object> values = new ArrayList<>(session == null ? List.of() : List.of(Long.valueOf(session)));
        values.addAll(mayHavePosts.values());
        return new Query(query, values).run(connection, reader).stream().findFirst();
    }

    private Query lookAtInbox() {
        SqlCatalog catalog = database.catalog();
        List<Query> parts =
                new ArrayList<>(database.drained().ofInbox(Query.of(catalog.expand("SELECT 1 FROM {prefix}INBOX"))));
        parts.addAll(database.drained().ofSendTable(Query.of(catalog.expand("SELECT 1 FROM {prefix}SEND"))));
        return Query.join(parts, "EXISTS (%s)", " OR ");
    }

    /** Returns nothing unless the lease is being read several times a second, and in one statement. */
    Optional<Look> recentLook() {
        return Optional.ofNullable(lastLook)
                .filter(look -> System.nanoTime() - look.atNanos() < PollPause.IDLE_NANOS + PollPause.LIVELY_NANOS);
    }

    /** A session counts as alive if this user may not look for it. */
    boolean hasSession(String session) {
        Optional<Boolean> alive = session.equals(seenAlive.getAndSet(null))
                ? Optional.of(true)
                : sessionLookup.read(
                        database.lease(),
                        connection -> !connection
                                .rows(liveSessionQuery(), row -> true, Long.valueOf(session))
                                .isEmpty());
        watched.set(alive.isPresent() ? session : null);
        return alive.orElse(true);
    }

    private String liveSessionQuery() {
        return database.dialect().liveSessionQuery().orElseThrow();
    }

    private LeaseState stateIn(ResultSet row, long now) throws SQLException {
        long earliestNow = now - database.dialect().clockSlack().toMillis();
        return new LeaseState(holder(row), row.getString(4), row.getLong(5), row.getLong(6), earliestNow, mark(row));
    }

    private static @Nullable JournalMark mark(ResultSet row) throws SQLException {
        String node = row.getString(7);
        String token = row.getString(8);
        return token == null ? null : new JournalMark(requireNonNullElse(node, ""), token.strip());
    }

    private static @Nullable Holder holder(ResultSet row) throws SQLException {
        String name = row.getString(1);
        return name == null ? null : new Holder(name, row.getString(2), row.getString(3));
    }
}
