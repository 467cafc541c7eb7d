package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.multistore.SeveralStores;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.NodeInternals;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.testkit.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One run of a node with several stores: the real Brokers on a Machine, its clients and its transaction manager. */
final class RoutedNode {
    final String name;
    final Machine machine;
    private final RoutedWorld world;
    private final Timeline time;
    private final List<Connection> connections = new ArrayList<>();
    private final Brokers brokers;

    RoutedNode(RoutedWorld world, String name) {
        this.world = world;
        this.time = world.time;
        this.name = name;
        this.machine = new Machine(time, world.verdict, Machine.HOUR_MILLIS);
        Map<String, String> settings = new HashMap<>(Map.of(
                "nodeName",
                name,
                "leaseMillis",
                Long.toString(RoutedWorld.TERM / MILLI),
                "callTimeoutMillis",
                "1000",
                "maxDeliveries",
                "1000000",
                "maxRedeliveryDelayMillis",
                "500",
                "spreadLeases",
                Boolean.toString(world.spread),
                "canBeMaster",
                Boolean.toString(world.canBeMaster(name))));
        for (String store : RoutedWorld.STORES) {
            settings.put("stores." + store + ".storeUrl", "memory:" + store);
            settings.put("stores." + store + ".destinations", store + ".>");
        }
        this.brokers = SeveralStores.start(Settings.of(settings), machine, Maintenance.FULL, own -> connect(own));
        produce();
        recover();
        for (String store : RoutedWorld.STORES) {
            relay(assertDoesNotThrow(
                    () -> brokers.consumers().receive(DestinationName.queue(store + ".in"), Selector.ALL)));
        }
    }

    private Store connect(Settings own) {
        String store = own.storeName();
        Connection connection = new Connection(world.databases.get(store), new Wire() {
            @Override
            public <T> T call(String call, boolean commits, Supplier<T> work) {
                maybeStall();
                if (machine.isDead() || time.now() < world.downUntil.getOrDefault(store, 0L)) {
                    throw new StoreException(Kind.UNAVAILABLE, "The database cannot be reached");
                }
                maybeLose(commits);
                world.caller = RoutedNode.this;
                T answer = work.get();
                maybeStall();
                maybeLose(commits);
                return answer;
            }
        });
        connections.add(connection);
        return new MemoryStore(connection, own);
    }

    private void maybeLose(boolean commits) {
        if (commits && world.isStormy() && time.chance(world.lostReplyRate)) {
            throw new StoreException(Kind.OUTCOME_UNKNOWN, "The link broke during the commit");
        }
    }

    /** The rest of the world goes on, at times for long enough to give this node's intent up. */
    private void maybeStall() {
        if (world.stalls < 3 && world.isStormy() && !machine.isDead() && time.chance(world.stallRate)) {
            long nanos = time.below(time.chance(0.03) ? 4 * SECOND : 30 * MILLI);
            if (time.chance(0.5)) {
                machine.freeze(nanos);
            }
            world.stalls++;
            try {
                time.runUntil(time.now() + nanos);
            } finally {
                world.stalls--;
            }
        }
    }

    void kill(boolean sessionsEnd) {
        machine.kill();
        if (sessionsEnd) {
            connections.forEach(Connection::dropSession);
        }
    }

    boolean is(String instance) {
        return brokers.all().stream().map(NodeInternals::instanceOf).anyMatch(instance::equals);
    }

    long leases() {
        return brokers.all().stream()
                .filter(broker -> broker.master().isPresent())
                .count();
    }

    private void produce() {
        machine.after(time.below(200 * MILLI), () -> {
            if (world.isStormy()) {
                sendAndEnd(
                        world.transfers.begin(this),
                        new Transaction(brokers, new TransactionBudget(Long.MAX_VALUE)),
                        ".in",
                        this::produce);
            }
        });
    }

    private void relay(Receiver receiver) {
        machine.when(receiver.request().result(), (delivery, failure) -> {
            Runnable again = () -> machine.after(10 * MILLI, () -> relay(receiver));
            if (failure != null || delivery.isEmpty()) {
                again.run();
                return;
            }
            Transfers.Transfer transfer = world.transfers.begin(this);
            Transaction transaction = new Transaction(brokers, new TransactionBudget(Long.MAX_VALUE));
            transaction.receive(delivery.get());
            transfer.received = delivery.get().stored().envelope().messageId();
            if (world.isStormy() && time.chance(0.05)) {
                transaction.rollback();
                again.run();
            } else {
                machine.after(
                        time.below(world.isStormy() && time.chance(0.15) ? 3 * SECOND : MILLI),
                        () -> sendAndEnd(transfer, transaction, ".out", again));
            }
        });
    }

    private void sendAndEnd(Transfers.Transfer transfer, Transaction transaction, String suffix, Runnable next) {
        List<DestinationName> queues = IntStream.rangeClosed(0, time.pick(3))
                .mapToObj(i ->
                        DestinationName.queue(RoutedWorld.STORES.get(time.pick(RoutedWorld.STORES.size())) + suffix))
                .toList();
        machine.when(
                CompletableFuture.allOf(queues.stream().map(brokers::homeOf).toArray(CompletableFuture<?>[]::new)),
                (found, failure) -> {
                    if (failure != null) {
                        transaction.rollback();
                        next.run();
                        return;
                    }
                    for (DestinationName queue : queues) {
                        Envelope message = Samples.message(transfer.id + "-" + transfer.sent.size());
                        transfer.sent.add(message.messageId());
                        transaction.send(new Change.Add(queue, message));
                    }
                    if (time.chance(0.5)) {
                        commit(transfer, transaction, next);
                    } else {
                        prepare(transfer, transaction, next);
                    }
                });
    }

    private void commit(Transfers.Transfer transfer, Transaction transaction, Runnable next) {
        machine.when(transaction.commit(), (done, failure) -> {
            if (failure == null) {
                transfer.told = Transfers.Told.COMMITTED;
            } else if (StoreException.of(failure).kind() != Kind.OUTCOME_UNKNOWN) {
                transfer.told = Transfers.Told.ROLLED_BACK;
            }
            next.run();
        });
    }

    private void prepare(Transfers.Transfer transfer, Transaction transaction, Runnable next) {
        machine.when(
                transaction.prepare(Samples.xid(transfer.id)),
                (done, failure) -> machine.after(time.below(time.chance(0.05) ? 2 * SECOND : 10 * MILLI), () -> {
                    transfer.loggedCommit = failure == null && !(world.isStormy() && time.chance(0.1));
                    settle(transfer, () -> {
                        transfer.left = true;
                        next.run();
                    });
                }));
    }

    private void settle(Transfers.Transfer transfer, Runnable next) {
        if (!transfer.loggedCommit) {
            transfer.told = Transfers.Told.ROLLED_BACK;
        }
        machine.when(brokers.settle(Samples.xid(transfer.id), transfer.loggedCommit), (outcome, failure) -> next.run());
    }

    /** Any node may settle what another has left, by that one's log. */
    private void recover() {
        machine.after(time.below(SECOND), () -> {
            for (Broker broker : brokers.all()) {
                machine.when(broker.branches().recover(id -> false), (ids, failure) -> {
                    if (failure == null) {
                        ids.stream()
                                .map(world.transfers::of)
                                .filter(transfer -> transfer.left || transfer.node.machine.isDead())
                                .forEach(transfer -> settle(transfer, () -> {}));
                    }
                });
            }
            recover();
        });
    }
}
