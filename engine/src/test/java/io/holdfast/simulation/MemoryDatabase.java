package io.holdfast.simulation;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Lease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Serial transactions on Tables, a clock and sessions. It can forget its last commits. */
final class MemoryDatabase {
    private static final int LONGEST_TAIL = 12;

    /** A master's commit has a lease and a Batch, an inbox writer's has its node's instance and {@code posted}, and any other has neither. */
    record Commit(Tables before, Tables after, Lease lease, Batch batch, String poster, InboxChange posted) {
        /** Lists the grants that have left the open state, in their new state. */
        List<Tables.Granted> marked() {
            return batch != null
                    ? List.of()
                    : after.grants.values().stream()
                            .filter(row -> row.state()
                                    != before.grants.get(row.grant().id()).state())
                            .toList();
        }
    }

    /** A safeguard to leave out, to show that the simulation notices. */
    enum Defect {
        NONE,
        NO_FENCE,
        NO_LOST_REPLY_CHECK,
        NO_COMPARE_AND_SET
    }

    final Defect defect;
    final Set<String> sessions = ConcurrentHashMap.newKeySet();
    private final LongSupplier clock;
    private final Consumer<Commit> observer;
    private final Deque<Commit> tail = new ArrayDeque<>();
    private final Set<Long> lockedRows = new HashSet<>();
    private final Set<Grant.Id> lockedGrants = new HashSet<>();
    private final AtomicLong ids = new AtomicLong();
    // Fair, because the contract races a takeover against a writer that never pauses.
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile Tables tables = new Tables();

    MemoryDatabase(LongSupplier clock, Defect defect, Consumer<Commit> observer) {
        this.clock = clock;
        this.defect = defect;
        this.observer = observer;
    }

    long now() {
        return clock.getAsLong();
    }

    String newId() {
        return Long.toString(ids.incrementAndGet());
    }

    Tables tables() {
        return tables;
    }

    /** Another session locks the message row of that sequence. */
    void lock(long sequence) {
        lockedRows.add(sequence);
    }

    void unlock(long sequence) {
        lockedRows.remove(sequence);
    }

    /** Another session locks the row of that grant. */
    void lock(Grant.Id grant) {
        lockedGrants.add(grant);
    }

    void unlock(Grant.Id grant) {
        lockedGrants.remove(grant);
    }

    private static <K> void refuseChanges(Set<K> locked, Map<K, ?> before, Map<K, ?> after) {
        for (K key : locked) {
            if (!Objects.equals(before.get(key), after.get(key))) {
                throw StoreException.ofLockedRow("Another session has locked a row", null);
            }
        }
    }

    <T> T transact(Lease lease, Batch batch, String poster, InboxChange posted, Function<Tables, T> work) {
        lock.lock();
        try {
            Commit commit = new Commit(tables, tables.copy(), lease, batch, poster, posted);
            T result = work.apply(commit.after());
            refuseChanges(lockedRows, tables.rows, commit.after().rows);
            refuseChanges(lockedGrants, tables.grants, commit.after().grants);
            tables = commit.after();
            tail.add(commit);
            if (tail.size() > LONGEST_TAIL) {
                tail.remove();
            }
            observer.accept(commit);
            return result;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the commits that were lost, the last first. */
    List<Commit> loseTail(int commits) {
        List<Commit> lost = new ArrayList<>();
        while (lost.size() < commits && !tail.isEmpty()) {
            Commit last = tail.removeLast();
            tables = last.before();
            lost.add(last);
        }
        return lost;
    }
}
