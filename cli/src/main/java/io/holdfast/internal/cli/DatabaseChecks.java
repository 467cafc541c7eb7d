package io.holdfast.internal.cli;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The checks of {@code check-db}. Each check returns its finding, or throws if it fails. */
record DatabaseChecks(Store store, Store rival) {
    private static final Duration TERM = Duration.ofMinutes(1);
    private static final Duration CLOCK_WATCH = Duration.ofMillis(1500);
    private static final int RACES = 5;
    private static final int LARGE_BYTES = 5 << 20;

    String dialect() {
        StoreInfo info = store.open();
        require(rival.open().id().equals(info.id()), "two connections do not see the same tables");
        return info.dialect();
    }

    String clock() {
        long first = store.leaseRow().read().readAt();
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < CLOCK_WATCH.toNanos()) {
            LockSupport.parkNanos(CLOCK_WATCH.toNanos() / 10);
        }
        long last = rival.leaseRow().read().readAt();
        long passed = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
        // One second more is for a clock that ticks in seconds.
        require(
                last - first >= CLOCK_WATCH.toMillis() - 1000 && last - first <= 2 * passed + 1000,
                "it moved %s ms in %s ms".formatted(last - first, passed));
        long offset = last - System.currentTimeMillis();
        require(
                Math.abs(offset) < Duration.ofMinutes(15).toMillis(),
                "it is %s minutes from this machine's UTC. One of the two is wrong, or it is local time, which jumps"
                        .formatted(Duration.ofMillis(offset).toMinutes()));
        return "it runs, %s ms from this machine's".formatted(Math.abs(offset));
    }

    String fencing() {
        DestinationName queue = DestinationName.queue("fencing");
        AtomicLong confirmed = new AtomicLong();
        for (int race = 0; race < RACES; race++) {
            Writer stale = new Writer(store);
            CompletableFuture<Void> writing = new CompletableFuture<>();
            CompletableFuture<Boolean> fenced = CompletableFuture.supplyAsync(() -> {
                long deadline = System.nanoTime() + Duration.ofSeconds(5).toNanos();
                try {
                    while (System.nanoTime() - deadline < 0) {
                        if (isRefused(Kind.NOT_MASTER, () -> stale.add(queue, small("m")))) {
                            return true;
                        }
                        confirmed.incrementAndGet();
                        writing.complete(null);
                    }
                    return false;
                } finally {
                    writing.complete(null);
                }
            });
            writing.join();
            Writer successor = new Writer(rival);
            require(fenced.join(), "a deposed master could go on writing");
            require(
                    successor.lastBatch == stale.lastBatch,
                    "a deposed master's write was confirmed after the takeover");
        }
        require(contents(queue).size() == confirmed.get(), "the messages stored are not those confirmed");
        return "a master deposed in mid-write was refused %s times of %s".formatted(RACES, RACES);
    }

    String twoPhaseCommit() {
        DestinationName queue = DestinationName.queue("two-phase");
        Writer first = new Writer(store);
        List<StoredMessage> inputs = first.add(queue, small("kept"), small("consumed"));
        Branch rolledBack = branch("rolled back", inputs.get(0));
        Branch committed = branch("committed", inputs.get(1));
        first.write(Change.merge(List.of(Change.prepare(rolledBack), Change.prepare(committed))));

        Writer second = new Writer(rival);
        require(
                rival.branch(committed.id()).equals(Optional.of(committed))
                        && rival.branches().size() == 2,
                "a prepared branch did not outlive a takeover");
        MessageRef inDoubt = inputs.get(0).ref();
        Change stealing = Change.of(List.of(new Change.Add(queue, small("stray"))), List.of(inDoubt));
        require(isRefused(Kind.CONFLICT, () -> second.write(stealing)), "a message in doubt could be consumed");
        require(second.isInStep(), "a refused transaction was not rolled back");
        second.write(Change.commit(committed));
        second.write(Change.rollback(rolledBack));
        require(
                isRefused(Kind.REJECTED, () -> second.write(Change.commit(committed))),
                "a branch could be committed twice");
        List<String> left = contents(queue).stream()
                .map(message -> message.envelope().messageId())
                .toList();
        require(
                left.equals(List.of("kept", "committed")) && store.branches().isEmpty(),
                "settling two branches left " + left);
        return "branches were held across a takeover, and settled once";
    }

    String largeBodies() {
        DestinationName queue = DestinationName.queue("large");
        Bytes bytes = awkwardBytes(LARGE_BYTES);
        Body.Staged body = store.stage(bytes, TERM);
        List<StoredMessage> added = new Writer(store)
                .add(
                        queue,
                        envelope("staged", awkwardBytes(Envelope.MAX_HEADER_BYTES), body),
                        envelope("inline", Bytes.EMPTY, new Body.Inline(awkwardBytes(Body.MAX_INLINE_BYTES))),
                        envelope("empty", awkwardBytes(1), new Body.Inline(Bytes.EMPTY)));
        require(contents(queue).equals(added) && rival.read(body).equals(bytes), "bytes came back changed");
        return "bodies of 0 bytes to %s MiB came back unchanged".formatted(LARGE_BYTES >> 20);
    }

    /** Half of the bytes are zeros, which some drivers escape to twice their size, and some columns trim. */
    private static Bytes awkwardBytes(int length) {
        byte[] bytes = new byte[length / 2];
        new Random(length).nextBytes(bytes);
        return Bytes.wrap(Arrays.copyOf(bytes, length));
    }

    String lookAlikeNames() {
        List<DestinationName> names = Stream.of(
                        "a", "A", "a ", "a\0", "\u00e4", "a\u0308", "\ud83d\udce6", "\ud83d\udce7")
                .map(DestinationName::queue)
                .toList();
        Writer writer = new Writer(store);
        Map<DestinationName, List<StoredMessage>> added = new HashMap<>();
        names.forEach(name -> added.put(name, writer.add(name, small(name.digest()))));
        List<DestinationName> listed =
                rival.depths().stream().map(Depth::destination).toList();
        for (DestinationName name : names) {
            require(contents(name).equals(added.get(name)) && listed.contains(name), name + " was taken for another");
        }
        return "%s names that differ in case, spaces or accents stayed apart".formatted(names.size());
    }

    String inbox() {
        DestinationName queue = DestinationName.queue("inbox");
        Holder standby = new Holder("check-db", "1", "standby");
        store.nodeList().announce(standby, TERM);
        store.nodeList().announce(standby, TERM);
        require(rival.nodeList().live().size() == 1, "a live node was not in the node list once");
        InboxBatch entry = new InboxBatch(
                1, 0, InboxChange.of(new InboxEntry.Send(List.of(new Change.Add(queue, small("posted"))))));
        store.inbox().addCounter(standby.instance());
        store.inbox().post(standby.instance(), entry);
        require(
                store.inbox().wasPosted(standby.instance(), 1)
                        && isRefused(Kind.NOT_MASTER, () -> store.inbox().post(standby.instance(), entry)),
                "an inbox write could be repeated");
        store.nodeList().leave(standby);

        Writer master = new Writer(rival);
        List<StoredMessage> drained = master.write(Change.merge(
                rival.inbox().read().rows().stream().map(Change::draining).toList()));
        require(
                drained.size() == 1
                        && contents(queue).equals(drained)
                        && store.inbox().read().rows().isEmpty(),
                "an inbox entry did not reach its queue once");
        master.write(Change.of(List.of(), List.of(drained.get(0).ref())));
        require(contents(queue).isEmpty(), "a consumed message is still there");
        return "a standby's message reached its queue once, and was consumed";
    }

    String grants() {
        DestinationName queue = DestinationName.queue("grants");
        Writer master = new Writer(store);
        List<StoredMessage> lent = master.add(queue, small("consumed"), small("taken back"));
        String node = "consumer";
        List<Grant> grants = lent.stream()
                .map(message ->
                        new Grant(new Grant.Id(node, message.sequence()), message.position(), awkwardBytes(100)))
                .toList();
        master.write(Change.NONE.withGrants(grants, List.of()));
        List<Grant.Row> expected = List.of(
                new Grant.Row(grants.get(0), Grant.State.OPEN, lent.get(0)),
                new Grant.Row(grants.get(1), Grant.State.OPEN, lent.get(1)));
        require(rival.grants().all().equals(expected), "a node did not read its grants with their messages");

        Grant.Id consumed = grants.get(0).id();
        Grant.Id takenBack = grants.get(1).id();
        String writer = node + "00000001";
        rival.inbox().addCounter(writer);
        rival.inbox().post(writer, consuming(1, consumed));
        require(
                store.grants()
                        .revoke(List.of(consumed, takenBack))
                        .equals(Map.of(consumed, Grant.State.CONSUMED, takenBack, Grant.State.REVOKED)),
                "the master did not take back just the message that was not consumed");
        require(
                isRefused(Kind.CONFLICT, () -> rival.inbox().post(writer, consuming(2, takenBack)))
                        && !rival.inbox().wasPosted(writer, 2),
                "a message that was taken back could be consumed");
        master.write(Change.NONE.withGrants(List.of(), grants));
        require(rival.grants().nodes().isEmpty(), "a grant that has ended is still there");
        return "of two messages lent to a node, one was consumed and one taken back";
    }

    private static InboxBatch consuming(long batch, Grant.Id grant) {
        return new InboxBatch(
                batch, batch - 1, InboxChange.of(new InboxEntry.Send(List.of(), List.of(grant.number()))));
    }

    String durability() {
        List<String> warnings = store.open().warnings();
        require(warnings.isEmpty(), String.join(" ", warnings));
        return "no setting that Holdfast can see loses commits";
    }

    private List<StoredMessage> contents(DestinationName queue) {
        return rival.page(queue, 0, 0, Long.MAX_VALUE, 1_000_000);
    }

    private static Envelope small(String id) {
        return envelope(id, Bytes.utf8(id), new Body.Inline(Bytes.utf8(id)));
    }

    private static Envelope envelope(String id, Bytes headers, Body body) {
        return new Envelope(id, 0, System.currentTimeMillis(), 0, Long.MAX_VALUE, null, headers, body);
    }

    private static Branch branch(String name, StoredMessage input) {
        BranchId id = new BranchId(1, Bytes.utf8(name), Bytes.EMPTY);
        Change.Add output = new Change.Add(input.destination(), small(name));
        return new Branch(id, "check-db", 1, List.of(output), List.of(new Branch.Consumed(input.ref(), 1)));
    }

    private static boolean isRefused(Kind kind, Runnable write) {
        try {
            write.run();
            return false;
        } catch (StoreException e) {
            if (e.kind() != kind) {
                throw e;
            }
            return true;
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    /** Takes the lease from whoever has it, and writes on the caller's thread. */
    private static final class Writer {
        private final Store store;
        private final Lease lease;
        private long lastBatch;
        private long lastSequence;

        Writer(Store store) {
            String token = UUID.randomUUID().toString().replace("-", "");
            this.store = store;
            this.lease = store.leaseRow()
                    .claim(store.leaseRow().read(), new Holder("check-db", token, token), token, TERM)
                    .orElseThrow(() -> new IllegalStateException("the lease could not be claimed"));
            this.lastBatch = lease.lastBatch();
            this.lastSequence = lease.lastSequence();
        }

        List<StoredMessage> add(DestinationName queue, Envelope... envelopes) {
            Stream<Change.Add> adds = Stream.of(envelopes).map(envelope -> new Change.Add(queue, envelope));
            return write(Change.of(adds.toList(), List.of()));
        }

        List<StoredMessage> write(Change change) {
            Batch batch = new Batch(lastBatch + 1, lastSequence, change);
            store.write(lease, batch);
            lastBatch = batch.number();
            lastSequence = batch.lastSequence();
            return batch.added();
        }

        boolean isInStep() {
            return !store.wasWritten(lease, lastBatch + 1);
        }
    }
}
