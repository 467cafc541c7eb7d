package io.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.lease.Election;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.NodeList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The lease row as nodes compete for it. */
abstract class ElectionContract extends StoreCase {
    ElectionContract(StoreContract subject) {
        super(subject);
    }

    private Supplier<Optional<Lease>> candidate(String nodeName) {
        LeaseRow row = fixture.open().leaseRow();
        Election election =
                new Election(row, leaseIsFree -> leaseIsFree, Master.holder(nodeName), false, Master::token);
        return () -> election.tryAcquire(row.read(), Master.TERM);
    }

    @Test
    void letALeaseBeCutShortOnlyAsItWasSeen() {
        LeaseState stale = store.leaseRow().read();
        store.leaseRow().extend(master.lease(), Master.TERM.multipliedBy(2));
        assertThat(store.leaseRow().shorten(stale, Duration.ZERO)).isFalse();

        assertThat(store.leaseRow().shorten(store.leaseRow().read(), Duration.ZERO))
                .isTrue();

        await().until(() -> store.leaseRow().read().liveHolder().isEmpty());
        assertThat(store.leaseRow().extend(master.lease(), Master.TERM)).isTrue();
    }

    @Test
    void haveANodeListOfLiveNodes() {
        NodeList nodeList = store.nodeList();
        long first = nodeList.announce(Master.holder("a"), Master.TERM);
        nodeList.announce(Master.holder("leaving"), Master.TERM);
        nodeList.announce(Master.holder("silent"), Duration.ofMillis(1));
        long again = nodeList.announce(Master.holder("a"), Master.TERM);
        nodeList.leave(Master.holder("leaving"));

        assertThat(again).isGreaterThanOrEqualTo(first);
        await().untilAsserted(() -> assertThat(nodeList.live())
                .extracting(NodeList.Entry::nodeName, NodeList.Entry::instance, NodeList.Entry::seenAt)
                .containsExactly(tuple("a", "a", again)));
    }

    @Test
    void listANewNodeThatTwoOfItsThreadsAnnounceAtOnce() {
        NodeList nodeList = store.nodeList();
        for (int i = 0; i < 20; i++) {
            Holder node = Master.holder("n" + i);
            CompletableFuture<Long> other = CompletableFuture.supplyAsync(() -> nodeList.announce(node, Master.TERM));
            nodeList.announce(node, Master.TERM);
            other.join();
        }

        assertThat(nodeList.live()).hasSize(20);
    }

    @Test
    void waitsForTheLeaseToRunOut() {
        Supplier<Optional<Lease>> standby = candidate("b");
        assertThat(standby.get()).isEmpty();

        store.leaseRow().extend(master.lease(), Duration.ofMillis(200));

        await().until(() -> standby.get().isPresent());
        assertThat(store.leaseRow().read().timeLeft())
                .isBetween(Master.TERM.minusMinutes(1), Master.TERM.plusSeconds(1));
    }

    @Test
    void failsIfTheLeaseWasRenewedSinceItWasSeen() {
        LeaseState seen = store.leaseRow().read();
        store.leaseRow().extend(master.lease(), Master.TERM.multipliedBy(2));

        assertThat(store.leaseRow().claim(seen, Master.holder("b"), Master.token(), Master.TERM))
                .isEmpty();
    }

    @Test
    void remembersAHolderWhoseNameIsLongAndNotAscii() {
        String name = "\u4e00\ud83d\udce6\u00e4".repeat(25);
        Holder holder = new Holder(name, "1@1", Master.token());

        store.leaseRow().claim(store.leaseRow().read(), holder, Master.token(), Master.TERM);

        assertThat(store.leaseRow().read().liveHolder()).contains(holder);
    }

    @Test
    void hasOneWinnerAmongRacingNodes() throws Exception {
        List<Callable<Optional<Lease>>> tries = Stream.of("b", "c", "d", "e")
                .map(this::candidate)
                .<Callable<Optional<Lease>>>map(candidate -> candidate::get)
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(tries.size());
        try {
            Lease held = master.lease();
            for (int round = 0; round < 10; round++) {
                store.leaseRow().release(held);
                List<Lease> won = new ArrayList<>();
                for (Future<Optional<Lease>> result : threads.invokeAll(tries)) {
                    result.get().ifPresent(won::add);
                }
                assertThat(won).hasSize(1);
                held = won.get(0);
            }
        } finally {
            threads.shutdown();
        }
    }
}
