package io.holdfast.internal.jdbc;

import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the tables from format 1 to format 2. It adds three tables, which release 1.0.0 ignores, and then moves the lease
 * from row 1 to row 2 in one transaction. No message is touched, so an attempt that is killed is simply made again.
 *
 * <p>Release 1.0.0 reads the version only when it opens, so one of its nodes may wake in upgraded tables. It then finds
 * row 1 held for ever. It can still post to the inbox, whose rows this release reads.
 */
final class FormatUpgrade {
    static final int OLD_VERSION = 1;

    /** What a 1.0.0 node names in its log as the master. */
    static final String NOTICE = "a later release (this store has format 2: upgrade Holdfast on this node)";

    /** No node's token, process or instance looks like this. */
    private static final String CLOSED = "upgraded";

    private static final long FOR_EVER = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();
    private static final Duration LOCK_WAIT = Duration.ofSeconds(1);

    private record OldLease(
            @Nullable Holder holder,
            long epoch,
            String token,
            long expiresAt,
            long lastBatch,
            long lastSequence,
            @Nullable String journalNode,
            @Nullable String journalToken) {
        boolean isClosed() {
            return token.equals(CLOSED);
        }
    }

    private final Database database;
    private final Settings settings;
    private final Schema schema;
    private boolean prepared;

    FormatUpgrade(Database database, Settings settings, Schema schema) {
        this.database = database;
        this.settings = settings;
        this.schema = schema;
    }

    /** Includes the sequence of a Dialect that has no identity columns. */
    static List<SchemaObject> newTables(SqlCatalog catalog) {
        List<String> names = Stream.of("MEMBER", "GRANT", "SEND", "SEND_ID")
                .map(table -> catalog.expand("{prefix}" + table))
                .toList();
        return catalog.objects().stream()
                .filter(object -> names.contains(object.name()))
                .toList();
    }

    /** The table that MEMBER replaces. It shows which 1.0.0 nodes are live, and so must outlast the wait for them. */
    static SchemaObject oldTable(SqlCatalog catalog) {
        List<String> columns = List.of("instance_id", "node_name", "beats", "seen_at", "expires_at");
        return new SqlCatalog.Table(catalog.expand("{prefix}NODE"), columns, "").asObject();
    }

    /** Returns the first epoch since the upgrade, or 0 if the tables never had format 1. */
    static long firstEpoch(StoreConnection connection) throws SQLException {
        return read(connection).filter(OldLease::isClosed).map(OldLease::epoch).orElse(0L);
    }

    /** Returns the names of the 1.0.0 nodes to wait for. If there are none, the tables do not have format 1 any more. */
    Set<String> attempt() {
        int version = schema.readStamp().map(Schema.Stamp::version).orElse(0);
        if (version == OLD_VERSION) {
            prepare();
            Set<String> live = moveLeaseUnlessLive();
            if (!live.isEmpty()) {
                return live;
            }
        }
        if (version == OLD_VERSION || version == Schema.FORMAT_VERSION) {
            dropOldTable();
        }
        return Set.of();
    }

    StoreException waitingFor(Set<String> nodes) {
        String names =
                nodes.stream().map(name -> "'" + Text.printable(name) + "'").collect(Collectors.joining(", "));
        return new StoreException(
                Kind.UNAVAILABLE,
                schema.describe(
                        "have format 1, and nodes of release 1.0.0 are live on them: %s. Stop those nodes. This node then upgrades the tables by itself."
                                .formatted(names)));
    }

    /** Before the wait, so that whatever would keep this node from running shows while the old nodes still serve. */
    private void prepare() {
        if (prepared) {
            return;
        }
        List<SchemaObject> tables = newTables(database.catalog());
        if (settings.flag(Setting.CREATE_TABLES_ON_STARTUP)) {
            schema.makeMissing(tables);
            schema.makeViews();
        } else if (!tables.stream().allMatch(schema::works)) {
            schema.refuseIfIncomplete(
                    "have format 1, and createTablesOnStartup is false. Missing or not readable: %s. Run the DDL that 'holdfast schema --upgrade' prints, or set it to true. This node then finishes the upgrade.");
        }
        schema.refuseIfNotWhole();
        database.ensureDurability();
        prepared = true;
    }

    private Set<String> moveLeaseUnlessLive() {
        while (true) {
            // The clock first, so that a pause between the reads makes a term look longer, never shorter.
            long now = database.shared().read(StoreConnection::now)
                    - database.dialect().clockSlack().toMillis();
            OldLease seen = database.shared().read(FormatUpgrade::read).orElseThrow(LeaseTable::rowIsGone);
            if (seen.isClosed()) {
                return Set.of();
            }
            Set<String> live = liveNodes(seen, now);
            if (!live.isEmpty()) {
                return live;
            }
            database.endFrozenSessions();
            if (database.lease().withLockWait(LOCK_WAIT).transact(connection -> moveLease(connection, seen))) {
                Database.LOG.log(
                        Level.WARNING,
                        schema.describe("have been upgraded to format 2. Release 1.0.0 can no longer open them."));
                return Set.of();
            }
            if (database.shared().read(FormatUpgrade::read).equals(Optional.of(seen))) {
                throw new StoreException(Kind.UNAVAILABLE, schema.describe("could not be upgraded this time."));
            }
        }
    }

    private Set<String> liveNodes(OldLease seen, long now) {
        Holder master = seen.expiresAt() > now ? seen.holder() : null;
        // An embedded database that is open here has no user elsewhere, whatever a crash has left in its rows.
        if (database.embedded() && (master == null || !master.isInThisProcess())) {
            return Set.of();
        }
        Set<String> live = new TreeSet<>();
        if (master != null) {
            live.add(master.nodeName());
        }
        // The table is missing if another node has just finished the upgrade.
        schema.attempt(connection -> connection.query(Sql.READ_OLD_NODES, row -> row.getString(1), now))
                .ifPresent(live::addAll);
        return live;
    }

    /** Returns false if a node has claimed, renewed or closed the old lease since it was seen. */
    private static boolean moveLease(StoreConnection connection, OldLease seen) throws SQLException {
        if (connection.update(Sql.END_OLD_EPOCH, seen.epoch(), seen.expiresAt()) != 1) {
            return false;
        }
        // The row is locked from here on, so the old epoch's numbers are final.
        OldLease ended = read(connection).orElseThrow(LeaseTable::rowIsGone);
        connection.update(Sql.INSERT_EPOCH, seen.epoch(), ended.token(), ended.lastBatch());
        // Row 2 is there already if this release began to create the tables, and 1.0.0 finished.
        if (connection.queryOne(Sql.READ_FENCE, row -> true).isEmpty()) {
            connection.update(Sql.INSERT_LEASE);
        }
        connection.update(
                Sql.CARRY_LEASE,
                ended.epoch(),
                ended.lastBatch(),
                ended.lastSequence(),
                ended.journalNode(),
                ended.journalToken());
        // With a Locker or an embedded database, 1.0.0 may pass over a live holder, but never over another journal's
        // mark.
        connection.update(Sql.CLOSE_OLD_LEASE, NOTICE, CLOSED, CLOSED, null, CLOSED, FOR_EVER, NOTICE, CLOSED);
        connection.update(Sql.SET_FORMAT, Schema.FORMAT_VERSION);
        return true;
    }

    /** Tried at each start, since the node that moved the lease may have died before this. */
    private void dropOldTable() {
        SchemaObject table = oldTable(database.catalog());
        try {
            if (settings.flag(Setting.CREATE_TABLES_ON_STARTUP)
                    && database.shared().read(FormatUpgrade::firstEpoch) != 0
                    && schema.works(table)) {
                schema.execute(table.drop());
            }
        } catch (StoreException e) {
            Database.LOG.log(
                    Level.INFO,
                    "Table %s is no longer used, but could not be dropped. %s".formatted(table.name(), e.getMessage()));
        }
    }

    private static Optional<OldLease> read(StoreConnection connection) throws SQLException {
        return connection.queryOne(Sql.READ_OLD_LEASE, row -> {
            String name = row.getString(1);
            return new OldLease(
                    name == null ? null : new Holder(name, row.getString(2), ""),
                    row.getLong(3),
                    row.getString(4),
                    row.getLong(5),
                    row.getLong(6),
                    row.getLong(7),
                    row.getString(8),
                    row.getString(9));
        });
    }
}
