package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.jms.OnContexts.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions, client ids and temporary destinations across three nodes. */
abstract class ClusterTopicContract extends OnCluster {
    private TestNode master;
    private TestNode first;
    private TestNode second;
    private List<TestNode> all;

    ClusterTopicContract(Map<String, String> store) {
        super(store);
    }

    @BeforeEach
    void startThree() {
        master = master();
        first = standby();
        second = standby("canBeMaster", "false");
        all = List.of(master, first, second);
    }

    private static void publish(TestNode node, String... texts) {
        JMSProducer producer = context(node).createProducer();
        Stream.of(texts).forEach(text -> producer.send(TOPIC, text));
    }

    @Test
    void subscribersOnEveryNodeEachHearWhatAnyNodePublishesWhileTheyAreOpen() {
        List<JMSConsumer> subscribers = Stream.of(master, first, first, second)
                .map(node -> context(node).createConsumer(TOPIC))
                .toList();

        for (TestNode node : all) {
            context(node)
                    .createProducer()
                    .send(TOPIC, "stored")
                    .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                    .send(TOPIC, "fleeting");

            assertThat(subscribers).allSatisfy(one -> assertThat(rest(one)).containsExactly("stored", "fleeting"));
        }
        subscribers.forEach(JMSConsumer::close);
        publish(master, "missed");
        assertThat(rest(context(first).createConsumer(TOPIC))).isEmpty();
    }

    @Test
    void aSubscribersSelectorNoLocalAndRollbackWork() {
        JMSContext context = transacted(first);
        JMSConsumer subscriber = context.createConsumer(TOPIC, "wanted IS NOT NULL", true);
        context.createProducer().setProperty("wanted", true).send(TOPIC, "own");
        context.commit();
        context(second)
                .createProducer()
                .send(TOPIC, "unwanted")
                .setProperty("wanted", true)
                .send(TOPIC, "a");

        assertThat(rest(subscriber)).containsExactly("a");
        context.rollback();
        assertThat(rest(subscriber)).containsExactly("a#2");
    }

    @Test
    void subscribersGoOnUnderTheNextMaster() {
        List<JMSConsumer> subscribers =
                List.of(context(first).createConsumer(TOPIC), context(second).createConsumer(TOPIC));

        master.close();
        publish(first.awaitRole("MASTER"), "a");

        assertThat(subscribers).allSatisfy(one -> assertThat(next(one)).isEqualTo("a"));
    }

    @Test
    void aWildcardSubscriberOnAStandbyHearsEveryMatchingTopic() {
        JMSContext listening = context(first);
        JMSConsumer passing = listening.createConsumer(listening.createTopic("prices.>"));
        JMSConsumer durable = listening.createSharedDurableConsumer(listening.createTopic("*.eu"), "europe");
        JMSContext publishing = context(second);

        Stream.of("costs.us", "prices.us", "costs.eu")
                .forEach(topic -> publishing.createProducer().send(publishing.createTopic(topic), topic));

        assertThat(passing.receiveBody(String.class, TestNode.TIMEOUT_MILLIS)).isEqualTo("prices.us");
        assertThat(durable.receiveBody(String.class, TestNode.TIMEOUT_MILLIS)).isEqualTo("costs.eu");
    }

    @Test
    void aDurableSubscriptionIsMadeResumedAndEndedFromAnyNode() {
        try (JMSContext context = client(first, "app")) {
            context.createDurableConsumer(TOPIC, "s").close();
        }
        publish(master, "a", "b");

        try (JMSContext context = client(second, "app");
                JMSConsumer consumer = context.createDurableConsumer(TOPIC, "s")) {
            assertThat(next(consumer)).isEqualTo("a");
        }
        try (JMSContext context = client(first, "app")) {
            context.unsubscribe("s");
            assertThatThrownBy(() -> context.unsubscribe("s")).isInstanceOf(InvalidDestinationRuntimeException.class);
        }

        soon().until(() -> master.count("HF_MESSAGE") + master.count("HF_SUBSCRIPTION") == 0);
    }

    @Test
    void anotherSelectorReplacesADurableSubscriptionOnceNoNodeUsesIt() {
        JMSConsumer old = context(first).createSharedDurableConsumer(TOPIC, "s");
        publish(master, "dropped");
        JMSContext context = context(second);

        assertThatThrownBy(() -> context.createSharedDurableConsumer(TOPIC, "s", "n IS NULL"))
                .isInstanceOf(JMSRuntimeException.class);
        for (TestNode node : List.of(master, second)) {
            assertThatThrownBy(() -> context(node).unsubscribe("s")).isInstanceOf(JMSRuntimeException.class);
        }
        old.close();
        JMSConsumer replacement = context.createSharedDurableConsumer(TOPIC, "s", "n IS NULL");
        publish(master, "kept");

        assertThat(rest(replacement)).containsExactly("kept");
    }

    @ParameterizedTest(name = "durable: {0}")
    @ValueSource(booleans = {false, true})
    void consumersOfASharedSubscriptionDivideItsMessages(boolean durable) {
        Function<TestNode, JMSConsumer> join = node -> durable
                ? context(node).createSharedDurableConsumer(TOPIC, "s")
                : context(node).createSharedConsumer(TOPIC, "s");
        List<JMSConsumer> consumers = Stream.of(first, master, second).map(join).toList();
        publish(first, "a", "b", "c", "d", "e");

        assertThat(consumers).map(OnContexts::next).containsExactly("a", "b", "c");
        consumers.get(0).close();
        consumers.get(1).close();
        assertThat(next(consumers.get(2))).isEqualTo("d");
        consumers.get(2).close();

        assertThat(rest(join.apply(first))).isEqualTo(durable ? List.of("e") : List.of());
    }

    private static void assertTaken(TestNode node, String clientId) {
        assertThatThrownBy(() -> client(node, clientId)).isInstanceOf(InvalidClientIDRuntimeException.class);
    }

    @Test
    void aClientIdBelongsToOneConnectionOfAllNodesUntilThatCloses() {
        for (TestNode owner : List.of(first, second, master)) {
            JMSContext context = client(owner, "app");
            all.forEach(node -> assertTaken(node, "app"));
            context.close();
        }
        client(second, "app");

        second.close();

        assertThat(client(first, "app").getClientID()).isEqualTo("app");
    }

    @Test
    void clientIdsStayTakenUnderTheNextMasterButForTheLastMastersOwn() {
        all.forEach(node -> client(node, node.name));

        master.close();
        first.awaitRole("MASTER");

        assertTaken(first, second.name);
        assertTaken(second, first.name);
        assertThat(client(second, master.name).getClientID()).isEqualTo(master.name);
    }

    private static Destination temporary(JMSContext context, boolean isQueue) {
        return isQueue ? context.createTemporaryQueue() : context.createTemporaryTopic();
    }

    @ParameterizedTest(name = "a queue: {0}")
    @ValueSource(booleans = {true, false})
    void aRequestIsAnsweredToATemporaryDestinationBetweenAnyTwoNodes(boolean isQueue) throws JMSException {
        for (int i = 0; i < all.size(); i++) {
            JMSContext asking = context(all.get(i));
            JMSContext answering = context(all.get((i + 1) % all.size()));
            Destination own = temporary(asking, isQueue);
            JMSConsumer replies = asking.createConsumer(own);
            asking.createProducer().setJMSReplyTo(own).send(QUEUE, "question");

            Destination replyTo = answering
                    .createConsumer(QUEUE)
                    .receive(TestNode.TIMEOUT_MILLIS)
                    .getJMSReplyTo();
            answering.createProducer().send(replyTo, "answer");

            assertThat(next(replies)).isEqualTo("answer");
            assertThatThrownBy(() -> answering.createConsumer(replyTo))
                    .isInstanceOf(InvalidDestinationRuntimeException.class);
        }
    }

    @ParameterizedTest(name = "a queue: {0}")
    @ValueSource(booleans = {true, false})
    void aTemporaryDestinationGoesWithItsConnectionOrItsNode(boolean isQueue) {
        JMSContext owner = context(first);
        List<Destination> both = List.of(temporary(owner, isQueue), temporary(context(second), isQueue));
        JMSProducer producer = context(master).createProducer();
        both.forEach(one -> producer.send(one, "unread"));

        owner.close();
        second.close();

        for (Destination gone : both) {
            soon().untilAsserted(() -> assertThatThrownBy(() -> producer.send(gone, "late"))
                    .isInstanceOf(InvalidDestinationRuntimeException.class));
        }
        soon().until(() -> master.count("HF_MESSAGE") + master.count("HF_GRANT") == 0);
    }

    @Test
    void aTemporaryQueueOutlivesTheMaster() {
        JMSContext owner = context(second);
        Queue temporary = owner.createTemporaryQueue();

        master.close();
        context(first.awaitRole("MASTER")).createProducer().send(temporary, "a");

        assertThat(next(owner.createConsumer(temporary))).isEqualTo("a");
    }
}
