package io.holdfast.simulation;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Register;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** All that the in-memory database holds. A transaction changes a copy, so a committed one never changes. */
final class Tables {
    record Staged(Bytes bytes, long keptUntil) {}

    record Attendee(Holder node, boolean canBeMaster, String session, long seenAt, long until, long generation) {
        Attendee in(long other) {
            return new Attendee(node, canBeMaster, session, seenAt, until, other);
        }

        NodeList.Entry entryAt(long now) {
            return new NodeList.Entry(
                    node.nodeName(),
                    node.instance(),
                    seenAt,
                    now - seenAt,
                    canBeMaster,
                    "unknown",
                    session,
                    generation);
        }
    }

    record Granted(Grant grant, Grant.State state) {}

    private static final Comparator<Grant.Id> GRANT_ORDER =
            Comparator.comparing(Grant.Id::node).thenComparingLong(Grant.Id::number);

    final NavigableMap<Long, StoredMessage> rows = new TreeMap<>();
    final NavigableMap<Grant.Id, Granted> grants = new TreeMap<>(GRANT_ORDER);
    final Map<DestinationName, Long> horizons = new LinkedHashMap<>();
    final Map<BranchId, Branch> branches = new LinkedHashMap<>();
    final Map<String, Staged> bodies = new LinkedHashMap<>();
    final Map<String, Subscription> subscriptions = new TreeMap<>();
    final Map<String, Long> dedupKeys = new TreeMap<>();
    final List<InboxRow> inbox = new ArrayList<>();
    final Map<String, Long> writers = new LinkedHashMap<>();
    final Map<String, Long> lastBatchOfEndedEpochs = new LinkedHashMap<>();
    final Map<String, Attendee> nodeList = new LinkedHashMap<>();
    final Map<String, Register.Fact> facts = new TreeMap<>();
    Lease fence = new Lease(0, "", 0, 0);
    Holder holder;
    String session;
    JournalMark mark;
    long expiresAt;

    Tables copy() {
        Tables copy = new Tables();
        copy.rows.putAll(rows);
        copy.grants.putAll(grants);
        copy.horizons.putAll(horizons);
        copy.branches.putAll(branches);
        copy.bodies.putAll(bodies);
        copy.inbox.addAll(inbox);
        copy.subscriptions.putAll(subscriptions);
        copy.dedupKeys.putAll(dedupKeys);
        copy.writers.putAll(writers);
        copy.lastBatchOfEndedEpochs.putAll(lastBatchOfEndedEpochs);
        copy.nodeList.putAll(nodeList);
        copy.facts.putAll(facts);
        copy.fence = fence;
        copy.holder = holder;
        copy.session = session;
        copy.mark = mark;
        copy.expiresAt = expiresAt;
        return copy;
    }

    boolean isHeldUnder(Lease lease) {
        return holder != null && fence.epoch() == lease.epoch() && fence.token().equals(lease.token());
    }

    Optional<Grant.State> stateOf(Grant.Id id) {
        return Optional.ofNullable(grants.get(id)).map(Granted::state);
    }

    /** The compare-and-set. */
    boolean moveIfOpen(Grant.Id id, Grant.State state) {
        Granted row = grants.get(id);
        boolean open = row != null && row.state() == Grant.State.OPEN;
        if (open) {
            grants.put(id, new Granted(row.grant(), state));
        }
        return open;
    }

    /** Returns null if the grant lends no stored message, or that message has gone. */
    StoredMessage messageOf(Grant grant) {
        StoredMessage row =
                grant.position() == null ? null : rows.get(grant.position().sequence());
        return row != null && row.position().equals(grant.position()) ? row : null;
    }

    /** Lists the stored messages that are under a grant in that state. */
    Stream<StoredMessage> granted(Grant.State state) {
        return grants.values().stream()
                .filter(row -> row.state() == state)
                .map(row -> messageOf(row.grant()))
                .filter(Objects::nonNull);
    }

    /** Returns the messages in the queues, the inbox and prepared Branches. */
    Stream<Envelope> envelopes() {
        Stream<Change.Add> prepared = branches.values().stream()
                .filter(branch -> branch.state() == Branch.State.PREPARED)
                .flatMap(branch -> branch.adds().stream());
        return Stream.concat(
                rows.values().stream().map(StoredMessage::envelope),
                Stream.concat(posted(), prepared).map(Change.Add::envelope));
    }

    Stream<Change.Add> posted() {
        return inbox.stream().flatMap(row -> Change.draining(row).adds().stream());
    }
}
