package io.holdfast.internal.jdbc;

import io.holdfast.internal.jdbc.ConnectionPool.Work;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.BodyReferences;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Lease;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes a Batch in one transaction: the fence, then one statement for each kind of row. */
final class BatchWriter {
    private static final int MAX_CACHED_DESTINATIONS = 100_000;
    private static final long MAX_SCRIPT_BYTES = 4L << 20;

    /** Destination ids are cached for one lease only, since a database that lost commits may reuse them. */
    private record Cache(String token, Map<DestinationName, Integer> ids) {}

    private final Database database;
    private final LeaseTable leases;
    private final Duration term;
    private final BusyDetector busyDetector;
    private final RecentClock clock = new RecentClock();
    private final Optional<SingleRoundTrip> singleRoundTrip;
    private volatile Cache cache = new Cache("", Map.of());

    BatchWriter(Database database, LeaseTable leases, Duration term, BusyDetector busyDetector) {
        this.busyDetector = busyDetector;
        this.singleRoundTrip = SingleRoundTrip.on(database);
        this.term = term;
        this.database = database;
        this.leases = leases;
    }

    void write(Lease lease, Batch batch) {
        Map<DestinationName, Integer> ids = cachedIds(lease);
        Set<DestinationName> named = destinationsOf(batch.change());
        boolean busy = busyDetector.isBusy();
        Work<Map<DestinationName, Integer>> write = connection -> {
            Destinations destinations = new Destinations(connection, ids);
            boolean mayScript = busy && ids.keySet().containsAll(named);
            if (!mayScript || !writeInSingleRoundTrip(connection, destinations, lease, batch)) {
                writeStepByStep(connection, destinations, named, lease, batch);
            }
            return destinations.learned();
        };
        long startNanos = System.nanoTime();
        boolean smooth = false;
        try {
            ids.putAll(database.suspects().transact(database.writer(), SuspectRows.neededBy(batch.change()), write));
            leases.written(batch);
            database.drained().written(batch.change().inbox());
            smooth = !isLong(startNanos);
        } catch (StoreException e) {
            // The database has answered, so the connection is alive.
            smooth = e.kind() == StoreException.Kind.REJECTED && !isLong(startNanos);
            throw e;
        } finally {
            busyDetector.ended(smooth);
        }
    }

    private boolean writeInSingleRoundTrip(
            StoreConnection connection, Destinations destinations, Lease lease, Batch batch) throws SQLException {
        Change change = batch.change();
        boolean needsAnswers = !change.records().subscriptions().isEmpty()
                || !change.records().drops().isEmpty()
                || !database.suspects().suspectsIn(SuspectRows.neededBy(change)).isEmpty();
        if (singleRoundTrip.isEmpty() || needsAnswers || change.weight() > MAX_SCRIPT_BYTES) {
            return false;
        }
        Script script = new Script();
        writeRows(script, destinations, batch, connection);
        return singleRoundTrip.get().write(connection, lease, batch, script);
    }

    private void writeStepByStep(
            StoreConnection connection, Destinations destinations, Set<DestinationName> named, Lease lease, Batch batch)
            throws SQLException {
        Change change = batch.change();
        leases.fence(connection, lease, batch);
        long lockedAtNanos = System.nanoTime();
        for (DestinationName destination : named) {
            destinations.resolve(destination);
        }
        database.suspects().probe(connection, destinations, SuspectRows.neededBy(change));
        writeRows(connection, destinations, batch, connection);
        SubscriptionTable.record(connection, change.records().subscriptions());
        destinations.delete(change.records().deletedDestinations());

        // A long Batch has blocked lease renewals, and a standby may be waiting for the lease row.
        if (isLong(lockedAtNanos)) {
            leases.restartTerm(connection, term);
        }
    }

    private boolean isLong(long startNanos) {
        return System.nanoTime() - startNanos > term.toNanos() / 4;
    }

    private void writeRows(Writes writes, Destinations destinations, Batch batch, StoreConnection connection)
            throws SQLException {
        Change change = batch.change();
        MessageTable messages = new MessageTable(writes, destinations);

        destinations.moveHorizons(writes, change.deliveries().horizons());
        messages.count(change.deliveries().counts());
        BranchTable.insert(writes, change.branches().prepares());

        InboxTable.delete(writes, change.inbox().drained());
        InboxTable.insertDeferred(writes, change.inbox().deferred());
        BranchTable.delete(writes, branches(change, one -> !one.decided()));
        for (boolean decided : List.of(false, true)) {
            Predicate<Change.Settlement> inRound = settlement -> settlement.decided() == decided;
            List<Branch> rolledBack = branches(change, inRound.and(one -> !one.committed()));
            List<Branch> committed = branches(change, inRound.and(one -> one.committed() && !one.removesOrphan()));
            int missed = messages.releaseHeld(rolledBack) + messages.deleteHeld(committed);
            // A decision stands, whatever has become of its messages since.
            MessageTable.expectAll(decided ? 0 : missed);
        }
        messages.deleteOrphans(branches(change, Change.Settlement::removesOrphan));
        messages.delete(change.deliveries().removes());
        List<StoredMessage> added = batch.added();
        messages.insert(added);
        // After the adds, since a restored Branch holds some of the added messages.
        messages.hold(change.branches().prepares());
        TimerTable.delete(writes, change.deliveries().removes());
        TimerTable.delete(writes, consumedBy(branches(change, Change.Settlement::committed)));
        TimerTable.insert(writes, destinations, added);
        GrantTable.write(writes, destinations, change.grants());
        if (!change.records().dedupKeys().isEmpty()) {
            DedupTable.insert(writes, change.records().dedupKeys(), clock.now(connection));
        }
        BodyTable.countReferences(writes, BodyReferences.shared(change), BodyReferences.gains(change));
    }

    private static List<Branch> branches(Change change, Predicate<Change.Settlement> which) {
        return change.branches().settlements().stream()
                .filter(which)
                .map(Change.Settlement::branch)
                .toList();
    }

    private static List<MessageRef> consumedBy(List<Branch> branches) {
        return branches.stream()
                .flatMap(branch -> branch.consumed().stream())
                .map(Branch.Consumed::ref)
                .toList();
    }

    private static Set<DestinationName> destinationsOf(Change change) {
        Set<DestinationName> named = new LinkedHashSet<>();
        change.adds().forEach(add -> named.add(add.destination()));
        change.deliveries().removes().forEach(ref -> named.add(ref.destination()));
        change.deliveries().counts().forEach(count -> named.add(count.ref().destination()));
        change.deliveries().horizons().forEach(horizon -> named.add(horizon.destination()));
        consumedBy(change.branches().prepares()).forEach(ref -> named.add(ref.destination()));
        consumedBy(branches(change, settlement -> true)).forEach(ref -> named.add(ref.destination()));
        change.grants().made().stream()
                .flatMap(grant -> Stream.ofNullable(grant.position()))
                .forEach(at -> named.add(at.destination()));
        return named;
    }

    private Map<DestinationName, Integer> cachedIds(Lease lease) {
        Cache current = cache;
        if (!current.token().equals(lease.token()) || current.ids().size() > MAX_CACHED_DESTINATIONS) {
            current = new Cache(lease.token(), new ConcurrentHashMap<>());
            cache = current;
        }
        return current.ids();
    }
}
