package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.ConsumerRegistry;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.NodeInternals;
import io.holdfast.internal.node.Receipt;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.request.AdminRequest;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.request.Registration;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.simulation.MemoryDatabase.Commit;
import io.holdfast.simulation.ScriptedCluster.Peer;
import io.holdfast.testkit.Samples;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What consumers and names keep across a handover or a takeover, step by step. */
class ChangeOfMasterTest {
    private final ScriptedCluster cluster = new ScriptedCluster(1);
    private final Peer former = cluster.master;
    private final Peer heir = cluster.standby;
    private final Peer client = cluster.new Peer("c", false);

    private static Stream<Envelope> numbers(int last) {
        return IntStream.rangeClosed(1, last).mapToObj(number -> Samples.message(Integer.toString(number)));
    }

    private static Envelope nonPersistent(Envelope message) {
        return message.nonPersistent(message.body());
    }

    private static String idOf(Delivery delivery) {
        return delivery.stored().envelope().messageId();
    }

    private static Receiver receiver(Peer node, boolean exclusive) {
        return exclusive ? node.receiver().exclusive() : node.receiver();
    }

    private void askToHandOver() {
        Broker broker = former.brokers.broker();
        AdminRequest request =
                new AdminRequest("1", broker.status().epoch(), Long.MAX_VALUE, AdminTask.of(AdminTask.Verb.HAND_OVER));
        cluster.await(NodeInternals.post(heir.brokers.broker(), InboxChange.of(request.toEntry())));
        cluster.await(() -> !broker.master().orElseThrow().epoch().state().isDelivering());
    }

    private void awaitHeir() {
        cluster.await(() -> heir.brokers.broker().master().isPresent());
    }

    private void takeOver() {
        former.machine.kill();
        awaitHeir();
    }

    @Test
    void aMasterThatWindsDownDoesNotTellAStandbyThatAQueueIsEmpty() {
        former.send(numbers(2));
        Delivery open = cluster.receive(former.receiver());
        askToHandOver();
        Receiver receiver = client.receiver();

        ReceiveRequest noWait = receiver.request();
        noWait.endWhenEmpty();
        cluster.pass(1000);
        assertThat(noWait.hasEnded()).isFalse();
        cluster.await(former.begin(open).commit());

        assertThat(cluster.await(noWait.result())).map(ChangeOfMasterTest::idOf).contains("ID:2");
    }

    @Test
    void aMastersOwnGrantComesBackWhenTheReceiptFromBeforeItIsForfeited() {
        former.send(numbers(1));
        Delivery lost = cluster.receive(former.receiver());
        Receipt before = lost.receipt();
        cluster.await(lost.obtainGrant());

        before.forfeit();

        assertThat(idOf(cluster.receive(client.receiver()))).isEqualTo("ID:1");
    }

    @Test
    void theGroupsThatADeadMasterConsumedUnderItsOwnGrantsAreFreeInEveryQueue() throws JMSException {
        List<DestinationName> queues = List.of(DestinationName.queue("one"), DestinationName.queue("two"));
        List<Delivery> firsts = new ArrayList<>();
        for (DestinationName queue : queues) {
            Transaction sending = former.begin();
            numbers(2).forEach(message -> sending.send(new Change.Add(queue, message.inGroup("g"))));
            cluster.await(sending.commit());
            Delivery first = cluster.receive(former.brokers.consumers().receive(queue, Selector.ALL));
            cluster.await(first.obtainGrant());
            firsts.add(first);
        }
        cluster.await(former.begin(firsts.toArray(Delivery[]::new)).commit());

        takeOver();

        for (DestinationName queue : queues) {
            assertThat(idOf(cluster.receive(heir.brokers.consumers().receive(queue, Selector.ALL))))
                    .isEqualTo("ID:2");
        }
    }

    @Test
    void theNextMasterKnowsFromItsStartTheNamesOfAMasterThatHasHandedOver() throws JMSException {
        Broker broker = former.brokers.broker();
        ConsumerRegistry registry = former.brokers.consumers();
        DestinationName topic = DestinationName.topic("news");
        DestinationName temporary = registry.createTemporary(DestinationName.Kind.QUEUE, broker);
        cluster.await(broker.remote().register(new Registration.Temporary(temporary)));
        cluster.await(broker.remote().register(new Registration.ClientId("app")));
        Receiver subscriber = registry.subscribe(
                new Subscription("", new Subscription.Key("", ""), topic, "", "", false, Subscription.State.ACTIVE),
                false);
        cluster.await(subscriber.establish());
        // The former master gets no chance to report before the checks.
        cluster.afterCommit = commit -> {
            if (commit.before().holder != null && commit.after().holder == null) {
                former.machine.freeze(SECOND * 3 / 4);
            }
        };

        askToHandOver();
        awaitHeir();

        assertThat(heir.brokers.consumers().local().exists(temporary)).isTrue();
        assertThatThrownBy(() -> NodeInternals.claimClientId(heir.brokers.consumers(), "app"))
                .isInstanceOf(InvalidClientIDException.class);
        Transaction sending = heir.begin();
        sending.send(new Change.Add(topic, Samples.message("published")));
        sending.send(new Change.Add(temporary, nonPersistent(Samples.message("answer"))));
        cluster.await(sending.commit());
        assertThat(cluster.time.now()).isLessThan(former.machine.frozenUntil());
        assertThat(idOf(cluster.receive(subscriber))).isEqualTo("ID:published");
        assertThat(idOf(cluster.receive(registry.receive(temporary, Selector.ALL))))
                .isEqualTo("ID:answer");
    }

    @Test
    void aMessageComesAgainIfTheDatabaseLosesTheNewMastersCommitUnderItsGrant() {
        former.send(numbers(1));
        Receiver receiver = heir.receiver();
        Delivery granted = cluster.receive(receiver);
        takeOver();
        cluster.pass(100);
        List<Commit> lost = new ArrayList<>();
        heir.beforeCall = call -> {
            if (call.equals("post")) {
                cluster.afterCommit = commit -> {
                    cluster.afterCommit = later -> {};
                    lost.addAll(cluster.database.loseTail(1));
                };
            }
        };

        cluster.await(heir.begin(granted).commit());

        assertThat(lost).hasSize(1);
        assertThat(idOf(cluster.receive(receiver))).isEqualTo("ID:1");
    }

    @Test
    void noMasterKeepsACopyOfANonPersistentBodyWithItsGrant() {
        Bytes body = Samples.randomBytes(10_000);
        former.send(Stream.of(nonPersistent(Samples.message("1", new Body.Inline(body)))));
        assertThat(cluster.receive(client.receiver()).body()).isEqualTo(body);

        assertGrantHasNoBody(former, body);
        takeOver();
        assertGrantHasNoBody(heir, body);
    }

    private void assertGrantHasNoBody(Peer master, Bytes body) {
        String node = NodeInternals.instanceOf(client.brokers.broker());
        assertThat(master.brokers
                        .broker()
                        .master()
                        .orElseThrow()
                        .epoch()
                        .grants()
                        .of(node))
                .singleElement()
                .satisfies(granted -> {
                    assertThat(granted.grant().content().length()).isZero();
                    assertThat(granted.terms().carried().envelope().body().length())
                            .isZero();
                });
        assertThat(cluster.database.tables().grants.values())
                .anyMatch(row -> row.grant().content().length() > body.length());
    }

    @ParameterizedTest(name = "on the heir: {0}, exclusive: {1}, commits: {2}")
    @CsvSource({
        "true,true,true",
        "true,true,false",
        "true,false,true",
        "true,false,false",
        "false,true,true",
        "false,true,false",
        "false,false,true",
        "false,false,false"
    })
    void aNonPersistentMessageKeepsItsGroupOrQueueUntilItIsSettled(boolean onHeir, boolean exclusive, boolean commits) {
        String group = exclusive ? null : "g";
        Peer node = onHeir ? heir : client;
        Receiver owner = receiver(node, exclusive);
        former.send(Stream.of(nonPersistent(Samples.message("1").inGroup(group))));
        Transaction transaction = node.begin(cluster.receive(owner));
        takeOver();
        heir.send(Stream.of(Samples.message("2").inGroup(group)));

        CompletableFuture<Delivery> rival = cluster.ask(receiver(heir, exclusive));
        cluster.pass(1000);
        owner.close();
        cluster.pass(1000);
        assertThat(rival).isNotDone();
        if (commits) {
            cluster.await(transaction.commit());
        } else {
            transaction.rollback();
        }

        assertThat(idOf(cluster.await(rival))).isEqualTo("ID:2");
    }

    @ParameterizedTest(name = "on the heir: {0}, exclusive: {1}")
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void anOpenClaimTakesNeitherAGroupNorAQueueFromItsOwner(boolean onHeir, boolean exclusive) {
        Peer node = onHeir ? heir : client;
        Receiver owner = receiver(node, exclusive);
        former.send(numbers(3).map(message -> message.inGroup(exclusive ? null : "g")));
        assertThat(idOf(cluster.receive(owner))).isEqualTo("ID:1");
        Delivery claim = cluster.await(NodeInternals.claim(
                        node.brokers.broker(),
                        cluster.database.tables().rows.lastEntry().getValue().position()))
                .orElseThrow();
        takeOver();

        CompletableFuture<Delivery> rival = cluster.ask(receiver(heir, exclusive));
        cluster.pass(1000);
        claim.putBackUnseen();

        assertThat(idOf(cluster.receive(owner))).isEqualTo("ID:2");
        assertThat(idOf(cluster.receive(owner))).isEqualTo("ID:3");
        assertThat(rival).isNotDone();
    }

    @Test
    void whatTheHeirHandedBackWhileNoMasterLivedIsNotFlagged() {
        Receiver receiver = heir.receiver();
        former.send(numbers(60));
        for (int i = 0; i < 20; i++) {
            cluster.await(heir.begin(cluster.receive(receiver)).commit());
        }
        // This withdraws the horizon, which would otherwise flag the messages whatever became of their grants.
        cluster.await(former.brokers.broker().windDown(Duration.ZERO));
        former.machine.kill();
        cluster.pass(700);
        assertThat(heir.brokers.broker().master()).isEmpty();
        assertThat(cluster.database.tables().granted(Grant.State.OPEN)).isNotEmpty();

        awaitHeir();

        for (int number = 21; number <= 60; number++) {
            Delivery delivery = cluster.receive(receiver);
            assertThat(idOf(delivery) + "#" + delivery.count()).isEqualTo("ID:" + number + "#1");
        }
    }
}
