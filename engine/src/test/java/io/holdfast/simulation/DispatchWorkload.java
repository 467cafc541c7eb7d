package io.holdfast.simulation;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.simulation.Faults.Fault;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Topics, durable subscriptions, selectors, groups, an exclusive queue, non-persistent messages, delay, expiry and dead letters, with Xids that are used again. */
final class DispatchWorkload implements Workload {
    static final DestinationName SELECTED = DestinationName.queue("selected");
    static final DestinationName GROUPED = DestinationName.queue("grouped");
    static final DestinationName EXCLUSIVE = DestinationName.queue("exclusive");

    /** Its messages are not persistent. */
    static final DestinationName FLEETING = DestinationName.queue("fleeting");

    static final DestinationName EXPIRED = DestinationName.queue("expired");
    static final int MAX_DELIVERIES = 4;

    final World world;
    final Map<String, SentMessage> messages = new LinkedHashMap<>();
    final Subscriptions subscriptions;
    final DeliveryPromises deliveries;
    final GroupPromises groups;
    final StoragePromises storage;
    private int bursts = 2;

    DispatchWorkload(World world) {
        this.world = world;
        subscriptions = new Subscriptions(this);
        deliveries = new DeliveryPromises(this);
        groups = new GroupPromises(this);
        storage = new StoragePromises(this);
    }

    /** Says whether a producer should now send enough at once for a consumer to have some prefetched. */
    boolean takeBurst() {
        return world.time.chance(0.06) && bursts-- > 0;
    }

    /** Its checks excuse nothing, so the database must keep what it has committed. */
    @Override
    public List<Fault> faults() {
        return Stream.of(Fault.values())
                .filter(fault -> fault != Fault.TAIL_LOST)
                .toList();
    }

    /** With an expiry queue, the rows alone tell an expiry from a consumption. */
    @Override
    public Map<String, String> settings() {
        return Map.of(
                "maxDeliveries",
                Integer.toString(MAX_DELIVERIES),
                "immediateRedeliveries",
                "1",
                "redeliveryDelayMillis",
                "100",
                "expiryQueue",
                EXPIRED.name(),
                "policies.turns.destinations",
                EXCLUSIVE.name(),
                "policies.turns.exclusive",
                "true",
                "policies.memory.destinations",
                FLEETING.name(),
                "policies.memory.maxDeliveries",
                "1000000");
    }

    /** Less than most delays and lifetimes, or the skew alone would decide them. */
    @Override
    public long largestSkewMillis() {
        return 200;
    }

    @Override
    public void startClients(Node node) {
        new DispatchProducer(this, node).produce();
        new DispatchProducer(this, node).produce();

        new XidReuse(this).schedule(node);
        DispatchConsumer.ofQueue(this, node, EXCLUSIVE, Filter.ALL).consume();
        DispatchConsumer.ofQueue(this, node, FLEETING, Filter.ALL).consume();
        subscriptions.follow(node);
        for (Filter filter : Filter.values()) {
            DispatchConsumer.ofQueue(this, node, SELECTED, filter).consume();
        }
        DispatchConsumer.ofQueue(this, node, GROUPED, Filter.ALL).consume();
        DispatchConsumer.ofQueue(this, node, GROUPED, Filter.ALL).consume();
    }

    @Override
    public void committed(Commit commit) {
        if (commit.batch() != null) {
            subscriptions.committed(commit);
            storage.committed(commit);
        }
        groups.committed(commit);
    }

    @Override
    public Work probe(Node node) {
        return new DispatchProducer(this, node).sendPlain(SELECTED).sender();
    }

    @Override
    public void inCalm() {
        new NonPersistentTrial(this).run();
        new LockTrial(this).run();
        new TakeoverTrial(this).run();
    }

    @Override
    public boolean mayRemain(StoredMessage row) {
        return isLetter(row);
    }

    static boolean isLetter(StoredMessage row) {
        return row.destination().equals(DeadLetters.QUEUE) || row.destination().equals(EXPIRED);
    }

    SentMessage messageIn(StoredMessage row) {
        return messages.get(row.envelope().messageId());
    }

    Copy copyIn(StoredMessage row) {
        SentMessage message = messageIn(row);
        // No commit shows the arrival of a non-persistent message.
        return message.isPersistent()
                ? message.copies().get(row.destination())
                : message.copies().computeIfAbsent(row.destination(), queue -> Copy.inMemory(message));
    }

    @Override
    public void atEnd() {
        messages.values().forEach(storage::atEnd);
    }
}
