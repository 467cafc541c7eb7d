package io.holdfast.simulation;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every transaction and message of a run: what the clients were told, beside what the database did. */
final class Ledger {
    final Map<String, TrackedMessage> parcels = new LinkedHashMap<>();
    final Map<BranchId, Work> branches = new LinkedHashMap<>();
    private final Set<TrackedMessage> changed = new LinkedHashSet<>();
    private int works;

    Work begin(Node node) {
        return new Work("t" + ++works, node);
    }

    TrackedMessage send(Work work, TrackedMessage predecessor) {
        TrackedMessage tracked = new TrackedMessage("m" + parcels.size(), work, predecessor);
        parcels.put(tracked.id, tracked);
        work.sent.add(tracked);
        return tracked;
    }

    TrackedMessage tracked(Envelope envelope) {
        return parcels.get(envelope.messageId());
    }

    void move(Work work, Work.State state) {
        work.state = state;
        touch(work);
    }

    void prepared(Work work) {
        work.prepared = true;
        touch(work);
    }

    private void touch(Work work) {
        changed.addAll(work.sent);
        changed.addAll(work.received);
    }

    /** Returns the messages of which there is news since the last call. */
    List<TrackedMessage> takeChanged() {
        if (changed.isEmpty()) {
            return List.of();
        }
        List<TrackedMessage> taken = changed.stream().filter(Objects::nonNull).toList();
        changed.clear();
        return taken;
    }

    void committed(Commit commit) {
        count(commit, 1);
    }

    /** Takes the commit back, and excuses what it concerned, but nothing else. */
    void lost(Commit commit) {
        count(commit, -1);
        for (Tables.Granted row : commit.marked()) {
            Optional.ofNullable(commit.before().messageOf(row.grant()))
                    .ifPresent(message -> tracked(message.envelope()).excused = true);
        }
        if (commit.posted() != null) {
            commit.posted().prepares().forEach(this::excuse);
            for (InboxEntry entry : commit.posted().entries()) {
                if (entry instanceof InboxEntry.Send send) {
                    excuse(send.adds());
                } else if (entry instanceof InboxEntry.Decision decision) {
                    excuse(decision.branch());
                }
            }
        }
        if (commit.batch() == null) {
            return;
        }
        Change change = commit.batch().change();
        change.deliveries()
                .removes()
                .forEach(ref -> tracked(commit.before().rows.get(ref.sequence()).envelope()).excused = true);
        change.branches().prepares().forEach(this::excuse);
        change.branches().settlements().stream().filter(one -> !one.decided()).forEach(one -> excuse(one.branch()));
        Set<Change.Add> stillPosted = commit.before().posted().collect(Collectors.toSet());
        Stream<Change.Add> deferred = change.inbox().deferred().stream().flatMap(row -> row.entry().carried().stream());
        excuse(Stream.concat(change.adds().stream(), deferred)
                .filter(add -> !stillPosted.contains(add))
                .toList());
    }

    private void excuse(Branch branch) {
        Work work = branches.get(branch.id());
        work.excused = true;
        Stream.concat(work.sent.stream(), work.received.stream()).forEach(tracked -> tracked.excused = true);
    }

    private void excuse(List<Change.Add> adds) {
        adds.forEach(add -> tracked(add.envelope()).excused = true);
    }

    private void count(Commit commit, int step) {
        if (commit.posted() != null) {
            commit.after().posted().forEach(add -> changed.add(tracked(add.envelope())));
        }
        if (commit.batch() == null) {
            return;
        }
        Stream.of(commit.before().posted(), commit.after().posted(), commit.batch().change().adds().stream())
                .flatMap(adds -> adds)
                .forEach(add -> changed.add(tracked(add.envelope())));
        commit.batch()
                .change()
                .branches()
                .settlements()
                .forEach(one -> touch(branches.get(one.branch().id())));
        commit.batch().change().adds().stream()
                .map(add -> tracked(add.envelope()))
                .filter(Objects::nonNull)
                .forEach(tracked -> tracked.arrivals += step);
        commit.before().rows.forEach((sequence, row) -> {
            StoredMessage after = commit.after().rows.get(sequence);
            if (after == null || after.held() != row.held()) {
                TrackedMessage tracked = tracked(row.envelope());
                tracked.removals += after == null ? step : 0;
                changed.add(tracked);
            }
        });
    }
}
