package io.holdfast.internal.jdbc;

import io.holdfast.internal.store.Batch;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.StoredMessage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes a Batch in one transaction: the fence, then one statement for each kind of row. */
final class BatchWriter {
    private static final int MAX_CACHED_DESTINATIONS = 100_000;

    /** Numbers are trusted for one lease only, since a database that lost commits may give them out again. */
    private record Cache(String token, Map<DestinationName, Integer> ids) {}

    private final Database database;
    private final LeaseTable leases;
    private final Duration term;
    private volatile Cache cache = new Cache("", Map.of());

    BatchWriter(Database database, LeaseTable leases, Duration term) {
        this.term = term;
        this.database = database;
        this.leases = leases;
    }

    void write(Lease lease, Batch batch) {
        Map<DestinationName, Integer> ids = cachedIds(lease);
        ids.putAll(database.writer().transact(link -> {
            leases.fence(link, lease, batch);
            long lockedAtNanos = System.nanoTime();
            Destinations destinations = new Destinations(link, ids);
            for (DestinationName destination : destinationsOf(batch.change())) {
                destinations.resolve(destination);
            }
            apply(link, destinations, batch);
            // A long Batch has kept renewals out, and a standby may be waiting for the row.
            if (System.nanoTime() - lockedAtNanos > term.toNanos() / 4) {
                leases.restartTerm(link, term);
            }
            // The number of a purged subscription may be given out again.
            batch.change().subscriptions().forEach(subscription -> destinations.forget(subscription.queue()));
            return destinations.learned();
        }));
    }

    private static void apply(Link link, Destinations destinations, Batch batch) throws SQLException {
        Change change = batch.change();
        MessageTable messages = new MessageTable(link, destinations);

        destinations.moveHorizons(change.horizons());
        messages.count(change.counts());
        BranchTable.insert(link, change.prepares());
        messages.hold(MessageTable.Hold.of(change.prepares()));
        InboxTable.delete(link, change.drained());
        BranchTable.delete(link, branches(change, one -> !one.decided()));
        for (boolean decided : List.of(false, true)) {
            int missed = messages.releaseHeld(
                            MessageTable.Hold.of(branches(change, one -> one.decided() == decided && !one.committed())))
                    + messages.deleteHeld(
                            MessageTable.Hold.of(branches(change, one -> one.decided() == decided && one.committed())));
            // A decision stands, whatever has become of its messages since.
            MessageTable.expectAll(decided ? 0 : missed);
        }
        messages.delete(change.removes());
        List<StoredMessage> added = batch.added();
        messages.insert(added);
        TimerTable.delete(link, change.removes());
        TimerTable.delete(
                link,
                branches(change, Change.Settlement::committed).stream()
                        .flatMap(branch -> branch.consumed().stream())
                        .map(Branch.Consumed::ref)
                        .toList());
        TimerTable.insert(link, destinations, added);
        DedupTable.insert(link, change.dedupKeys());
        SubscriptionTable.record(link, change.subscriptions());
        BodyTable.countReferences(link, change);
    }

    private static List<Branch> branches(Change change, Predicate<Change.Settlement> which) {
        return change.settlements().stream()
                .filter(which)
                .map(Change.Settlement::branch)
                .toList();
    }

    private static Set<DestinationName> destinationsOf(Change change) {
        Set<DestinationName> named = new LinkedHashSet<>();
        change.adds().forEach(add -> named.add(add.destination()));
        change.removes().forEach(ref -> named.add(ref.destination()));
        change.counts().forEach(count -> named.add(count.ref().destination()));
        change.horizons().forEach(horizon -> named.add(horizon.destination()));
        Stream.concat(change.prepares().stream(), change.settlements().stream().map(Change.Settlement::branch))
                .forEach(branch -> branch.consumed()
                        .forEach(consumed -> named.add(consumed.ref().destination())));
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
