package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.node.SingleStore;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.simulation.MemoryDatabase.Commit;
import io.holdfast.simulation.MemoryDatabase.Defect;
import io.holdfast.testkit.Samples;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A master and a standby in simulated time, with no fault but those that a test brings about. */
final class ScriptedCluster {
    final Violations verdict = new Violations();
    final Timeline time;
    final MemoryDatabase database;
    final Peer master;
    final Peer standby;
    Consumer<Commit> afterCommit = commit -> {};

    final class Peer implements Wire {
        final Machine machine = new Machine(time, verdict, 1);
        final Connection connection = new Connection(database, this);
        final SingleStore brokers;

        /** Hears the name of each call, and may fail it. */
        Consumer<String> beforeCall = call -> {};

        Peer(String name, boolean canBeMaster) {
            Settings settings = Settings.of(Map.of(
                    "storeUrl",
                    "memory:scripted",
                    "nodeName",
                    name,
                    "canBeMaster",
                    Boolean.toString(canBeMaster),
                    "leaseMillis",
                    "1500",
                    "maxDeliveries",
                    "1000",
                    "callTimeoutMillis",
                    "2500"));
            brokers = SingleStore.start(new MemoryStore(connection, settings), settings, machine, Maintenance.FULL);
            pass(100);
        }

        @Override
        public <T> T call(String name, boolean commits, Supplier<T> call) {
            beforeCall.accept(name);
            return call.get();
        }

        Receiver receiver() {
            return assertDoesNotThrow(() -> brokers.consumers().receive(Samples.ORDERS, Selector.ALL));
        }

        Transaction begin(Delivery... received) {
            Transaction transaction = new Transaction(brokers, new TransactionBudget(Long.MAX_VALUE));
            Stream.of(received).forEach(transaction::receive);
            return transaction;
        }

        void send(Stream<Envelope> messages) {
            Transaction transaction = begin();
            messages.forEach(message -> transaction.send(new Change.Add(Samples.ORDERS, message)));
            await(transaction.commit());
        }
    }

    ScriptedCluster(long seed) {
        time = new Timeline(seed, verdict::throwIfBroken);
        database = new MemoryDatabase(
                () -> Machine.millisAt(time.now(), 0), Defect.NONE, commit -> afterCommit.accept(commit));
        master = new Peer("a", true);
        standby = new Peer("b", true);
    }

    void pass(long millis) {
        time.runUntil(time.now() + millis * MILLI);
    }

    /** Returns right after the step that has made the condition true. */
    void await(BooleanSupplier condition) {
        long deadline = time.now() + 30 * SECOND;
        while (!condition.getAsBoolean()) {
            assertThat(time.now()).as("the time spent waiting").isLessThan(deadline);
            time.step();
        }
    }

    <T> T await(CompletableFuture<T> work) {
        await(work::isDone);
        return work.join();
    }

    /** Asks again for as long as it is told to. */
    CompletableFuture<Delivery> ask(Receiver receiver) {
        CompletableFuture<Delivery> delivered = new CompletableFuture<>();
        Background.whenDone(
                receiver.request().result(),
                (result, failure) -> time.after(0, () -> {
                    if (failure == null && result.isPresent()) {
                        delivered.complete(result.get());
                    } else {
                        Background.whenDone(ask(receiver), (delivery, never) -> delivered.complete(delivery));
                    }
                }));
        return delivered;
    }

    Delivery receive(Receiver receiver) {
        return await(ask(receiver));
    }
}
