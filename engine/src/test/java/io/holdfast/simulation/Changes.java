package io.holdfast.simulation;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxEntryCodec;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import java.util.Comparator;
import java.util.List;

/** Applies a Batch to Tables, in the order and with the refusals of the JDBC store. */
final class Changes {
    private Changes() {}

    static void write(Tables tables, Batch batch) {
        Change change = batch.change();
        change.adds().forEach(add -> tables.horizons.putIfAbsent(add.destination(), 0L));
        change.deliveries()
                .horizons()
                .forEach(horizon -> tables.horizons.put(horizon.destination(), horizon.sequence()));
        for (Change.Count count : change.deliveries().counts()) {
            tables.rows.computeIfPresent(
                    count.ref().sequence(), (key, row) -> with(row, count.deliveryCount(), row.held()));
        }

        for (InboxRow row : change.inbox().drained()) {
            expect(
                    tables.inbox.removeIf(
                            other -> other.writer().equals(row.writer()) && other.number() == row.number()),
                    Kind.CONFLICT,
                    "An inbox row is gone");
        }
        for (InboxRow row : change.inbox().deferred()) {
            useBodies(tables, row.entry().carried());
            tables.inbox.add(
                    new InboxRow(row.writer(), row.number(), InboxEntryCodec.decode(row.content()), row.content()));
        }
        tables.inbox.sort(Comparator.comparing(InboxRow::writer).thenComparingLong(InboxRow::number));
        change.branches().settlements().forEach(settlement -> settle(tables, settlement));
        change.deliveries()
                .removes()
                .forEach(ref -> tables.rows.remove(free(tables, ref).sequence()));
        batch.added().forEach(row -> tables.rows.put(row.sequence(), stored(tables, row)));
        change.branches().prepares().forEach(branch -> prepare(tables, branch));
        for (Grant grant : change.grants().made()) {
            expect(
                    tables.grants.put(grant.id(), new Tables.Granted(grant, Grant.State.OPEN)) == null,
                    Kind.REJECTED,
                    "The grant exists already");
        }
        change.grants().ended().forEach(grant -> tables.grants.remove(grant.id()));
        change.records().deletedDestinations().forEach(tables.horizons::remove);
        for (Subscription subscription : change.records().subscriptions()) {
            tables.subscriptions.put(subscription.id(), subscription);
            if (subscription.state() == Subscription.State.PURGED) {
                tables.subscriptions.remove(subscription.id());
            }
        }
        useBodies(tables, change.adds());
        tables.bodies
                .keySet()
                .removeIf(id -> id.startsWith(Body.Shared.ID_PREFIX)
                        && tables.rows.values().stream()
                                .noneMatch(row -> id.equals(row.envelope().stagedBodyId())));
    }

    private static StoredMessage stored(Tables tables, StoredMessage row) {
        if (!(row.envelope().body() instanceof Body.Shared shared)) {
            return row;
        }
        tables.bodies.put(shared.id(), new Tables.Staged(shared.bytes(), 0));
        return new StoredMessage(
                row.destination(),
                row.sequence(),
                row.envelope().with(row.envelope().headers(), new Body.Staged(shared.id(), shared.length())),
                0,
                false);
    }

    static void post(Tables tables, String writer, InboxBatch batch) {
        batch.change().prepares().forEach(branch -> prepare(tables, branch));
        long number = batch.previousRow();
        for (InboxEntry entry : batch.change().entries()) {
            if (entry instanceof InboxEntry.Decision decision) {
                Branch ended = end(tables, decision.branch());
                if (decision.heuristic()) {
                    tables.branches.put(
                            ended.id(),
                            ended.in(
                                    decision.committed()
                                            ? Branch.State.HEURISTIC_COMMIT
                                            : Branch.State.HEURISTIC_ROLLBACK));
                }
            } else {
                useBodies(tables, entry.carried());
            }
            Bytes content = InboxEntryCodec.encode(entry);
            tables.inbox.add(new InboxRow(writer, ++number, InboxEntryCodec.decode(content), content));
        }
        tables.inbox.sort(Comparator.comparing(InboxRow::writer).thenComparingLong(InboxRow::number));
    }

    private static void prepare(Tables tables, Branch branch) {
        expect(tables.branches.put(branch.id(), branch) == null, Kind.REJECTED, "The branch exists already");
        for (Branch.Consumed consumed : branch.consumed()) {
            StoredMessage row = free(tables, consumed.ref());
            tables.rows.put(row.sequence(), with(row, consumed.deliveryCount(), true));
        }
        useBodies(tables, branch.adds());
    }

    private static void settle(Tables tables, Change.Settlement settlement) {
        if (!settlement.decided()) {
            end(tables, settlement.branch());
        }
        for (Branch.Consumed consumed : settlement.branch().consumed()) {
            StoredMessage row = tables.rows.get(consumed.ref().sequence());
            if (row == null || !row.held()) {
                expect(settlement.decided(), Kind.CONFLICT, "A message is not held");
            } else if (settlement.committed()) {
                tables.rows.remove(row.sequence());
            } else {
                tables.rows.put(row.sequence(), row.withDeliveryCount(consumed.deliveryCount()));
            }
        }
    }

    private static Branch end(Tables tables, Branch ending) {
        Branch branch = tables.branches.remove(ending.id());
        expect(
                branch != null
                        && ending.wasPrepared(branch.nodeName(), branch.preparedAt())
                        && branch.state() == Branch.State.PREPARED,
                Kind.REJECTED,
                "The branch is not prepared");
        return branch;
    }

    private static StoredMessage free(Tables tables, MessageRef ref) {
        StoredMessage row = tables.rows.get(ref.sequence());
        expect(row != null && !row.held() && row.ref().equals(ref), Kind.CONFLICT, "A message is gone or held");
        return row;
    }

    /** A body's first use ends its grace. */
    private static void useBodies(Tables tables, List<Change.Add> adds) {
        for (Change.Add add : adds) {
            String id = add.envelope().stagedBodyId();
            expect(id == null || endGrace(tables, id), Kind.REJECTED, "A body has been swept");
        }
    }

    static boolean endGrace(Tables tables, String bodyId) {
        return tables.bodies.computeIfPresent(bodyId, (id, body) -> new Tables.Staged(body.bytes(), 0)) != null;
    }

    private static StoredMessage with(StoredMessage row, int count, boolean held) {
        return new StoredMessage(row.destination(), row.sequence(), row.envelope(), count, held);
    }

    static void expect(boolean condition, Kind otherwise, String message) {
        if (!condition) {
            throw new StoreException(otherwise, message);
        }
    }
}
