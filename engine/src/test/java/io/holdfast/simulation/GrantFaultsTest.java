package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.simulation.ScriptedCluster.Peer;
import io.holdfast.testkit.Samples;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Brings about, step by step, the faults around grants that few seeds reach. */
class GrantFaultsTest {
    private static final BranchId XID = Samples.xid("x");

    private final ScriptedCluster cluster = new ScriptedCluster(1);
    private final Peer master = cluster.master;
    private final Peer standby = cluster.standby;
    private final Receiver receiver = standby.receiver();

    private static Stream<Envelope> numbers(int last) {
        return IntStream.rangeClosed(1, last).mapToObj(number -> Samples.message(Integer.toString(number)));
    }

    private static String idOf(Delivery delivery) {
        return delivery.stored().envelope().messageId() + "#" + delivery.count();
    }

    @Test
    void noMessagePassesThoseWhoseRecallHasMetAnOutage() {
        master.send(numbers(60));
        for (int i = 0; i < 20; i++) {
            cluster.await(standby.begin(cluster.receive(receiver)).commit());
        }
        Delivery failed = cluster.receive(receiver);
        master.beforeCall = call -> {
            if (call.equals("revoke")) {
                master.beforeCall = later -> {};
                throw new StoreException(StoreException.Kind.UNAVAILABLE, "The connection has broken");
            }
        };

        standby.begin(failed).rollback();

        assertThat(idOf(cluster.receive(receiver))).isEqualTo("ID:21#2");
        assertThat(idOf(cluster.receive(receiver))).isEqualTo("ID:22#1");
    }

    @Test
    void aGroupWaitsForAPreparedMessageWhoseGrantIsLocked() {
        master.send(numbers(2).map(message -> message.inGroup("g")));
        cluster.afterCommit = commit ->
                commit.marked().forEach(row -> cluster.database.lock(row.grant().id()));

        cluster.await(standby.begin(cluster.receive(receiver)).prepare(XID));

        assertGroupWaitsForRollback();
    }

    @Test
    void aGroupWaitsForAMessageThatItsNodeHasPreparedAfterBecomingMaster() {
        master.send(numbers(2).map(message -> message.inGroup("g")));
        Delivery first = cluster.receive(receiver);
        master.machine.kill();
        cluster.await(() -> standby.brokers.broker().master().isPresent());
        // A request that finds nothing has the queue read its rows.
        ReceiveRequest other = standby.receiver().request();
        cluster.pass(500);
        assertThat(other.cancel()).isTrue();

        cluster.await(standby.begin(first).prepare(XID));

        assertGroupWaitsForRollback();
    }

    private void assertGroupWaitsForRollback() {
        CompletableFuture<Delivery> next = cluster.ask(receiver);
        cluster.pass(1000);
        assertThat(next).isNotDone();

        cluster.afterCommit = commit -> {};
        cluster.database.tables().grants.keySet().forEach(cluster.database::unlock);
        cluster.await(standby.brokers.broker().branches().settle(XID, false));

        assertThat(idOf(cluster.await(next))).isEqualTo("ID:1#2");
    }

    @Test
    void aGrantThatWasNeverWrittenIsNoAttemptThoughItsNodeDies() {
        CompletableFuture<Delivery> first = cluster.ask(receiver);
        cluster.pass(1000);
        master.send(numbers(1));
        cluster.await(standby.begin(cluster.await(first)).commit());
        ReceiveRequest waiting = receiver.request();
        cluster.pass(1000);
        cluster.afterCommit = commit -> {
            if (commit.batch() != null) {
                standby.machine.kill();
                master.beforeCall = call -> {
                    if (call.equals("write")) {
                        throw new StoreException(StoreException.Kind.UNAVAILABLE, "The connection has broken");
                    }
                };
            }
        };
        master.send(Stream.of(Samples.message("2")));
        cluster.pass(4000);
        cluster.afterCommit = commit -> {};
        master.beforeCall = call -> {};

        assertThat(idOf(cluster.receive(master.receiver()))).isEqualTo("ID:2#1");
        assertThat(waiting.hasEnded()).isFalse();
    }

    @Test
    void aConsumerKeepsItsGroupIfItStopsWaitingWhileANewGenerationBegins() {
        master.send(Stream.of(Samples.message("1").inGroup("g")));
        cluster.await(standby.begin(cluster.receive(receiver)).commit());
        Set<String> failOnce = new HashSet<>(Set.of("grants"));
        standby.beforeCall = call -> {
            if (call.equals("post") || failOnce.remove(call)) {
                throw new StoreException(StoreException.Kind.UNAVAILABLE, "The connection has broken");
            }
        };
        ReceiveRequest request = receiver.request();
        cluster.pass(700);
        request.cancel();
        standby.beforeCall = call -> {};
        cluster.pass(1000);

        ReceiveRequest other = master.receiver().request();
        master.send(Stream.of(Samples.message("2").inGroup("g")));
        cluster.pass(500);

        assertThat(other.hasEnded()).isFalse();
        assertThat(idOf(cluster.receive(receiver))).isEqualTo("ID:2#1");
    }

    @Test
    void aMessageComesAgainIfTheDatabaseHasLostOnlyItsCommit() {
        master.send(numbers(1));
        Transaction transaction = standby.begin(cluster.receive(receiver));
        cluster.afterCommit = commit -> {
            if (commit.posted() != null) {
                cluster.afterCommit = later -> {};
                cluster.database.loseTail(1);
            }
        };

        cluster.await(transaction.commit());

        assertThat(idOf(cluster.receive(receiver))).isEqualTo("ID:1#2");
    }

    @Test
    void aStandbyLosesNeitherARequestNorAGrantToAFullHeap() {
        for (long seed = 1; seed <= 60; seed++) {
            ScriptedCluster run = new ScriptedCluster(seed);
            run.master.send(numbers(30));
            consume(run, run.standby.receiver());
            run.await(() -> run.database.tables().rows.size() < 30);

            run.standby.machine.heap.fill(300 * MILLI, () -> {});

            assertThatCode(() -> Simulation.logging(
                            new Trace(run.time),
                            () -> run.await(() -> run.database.tables().rows.isEmpty())))
                    .as("seed " + seed)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void aStandbyWhoseFirstRequestMeetsAFullHeapStillReceives() {
        int failed = 0;
        for (long seed = 1; seed <= 60; seed++) {
            ScriptedCluster run = new ScriptedCluster(seed);
            run.master.send(numbers(1));
            Receiver first = run.standby.receiver();
            run.standby.machine.heap.fill(MILLI, () -> {});
            run.time.heapInUse = run.standby.machine.heap;
            Throwable failure = catchThrowable(first::request);
            run.time.heapInUse = null;
            if (failure != null) {
                failed++;
                first.close();
                assertThat(idOf(run.receive(run.standby.receiver())))
                        .as("seed " + seed)
                        .startsWith("ID:1");
            }
        }
        assertThat(failed).isPositive();
    }

    @Test
    void aFailedDeliveryGoesBackThoughTheHeapIsFull() {
        for (long seed = 1; seed <= 60; seed++) {
            ScriptedCluster run = new ScriptedCluster(seed);
            run.master.send(numbers(1));
            Receiver receiver = run.standby.receiver();
            Delivery delivery = run.receive(receiver);
            run.standby.machine.heap.fill(MILLI, () -> {});
            run.time.heapInUse = run.standby.machine.heap;
            Throwable failure = catchThrowable(delivery::putBackFailed);
            run.time.heapInUse = null;

            assertThat(idOf(run.receive(receiver)))
                    .as("seed %s, after %s", seed, failure)
                    .isEqualTo("ID:1#2");
        }
    }

    @Test
    void aMasterWhoseWritesFailDeliversNothingUntilTheyWork() {
        cluster.master.send(numbers(2));
        // The first delivery writes the horizon, so that the second needs no write.
        cluster.receive(cluster.master.receiver());
        cluster.master.beforeCall = call -> {
            if (call.equals("write")) {
                throw StoreException.unavailable("The database is down");
            }
        };
        Transaction sending = cluster.master.begin();
        sending.send(new Change.Add(Samples.ORDERS, Samples.message("3")));
        CompletableFuture<Void> sent = sending.commit();
        cluster.pass(50);

        CompletableFuture<Delivery> asked = cluster.ask(cluster.master.receiver());
        cluster.pass(500);
        assertThat(asked).isNotDone();

        cluster.master.beforeCall = call -> {};
        cluster.await(sent);
        assertThat(idOf(cluster.await(asked))).isEqualTo("ID:2#1");
    }

    private static void consume(ScriptedCluster run, Receiver consumer) {
        run.standby.machine.when(
                run.ask(consumer),
                (delivery, never) -> run.standby.machine.when(
                        run.standby.begin(delivery).commit(), (done, failure) -> consume(run, consumer)));
    }
}
