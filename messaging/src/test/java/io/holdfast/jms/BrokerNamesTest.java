package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names as applications write them for ActiveMQ Classic and Artemis. */
class BrokerNamesTest {
    @AutoClose
    private TestNode node = new TestNode(TestNode.memoryDerby());

    private final JMSContext context = node.factory.createContext();

    private static List<String> drain(JMSConsumer consumer) {
        return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    private void publish(String... topics) {
        Stream.of(topics).forEach(topic -> context.createProducer().send(context.createTopic(topic), topic));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "queue://orders | orders", "orders?consumer.prefetchSize=1&durable=true | orders",
                        "queue://orders?exclusive=false; | orders", "why? | why?",
                "a*b | a*b", "jms.queue.orders | jms.queue.orders", "literal:queue://a,b?c=d | queue://a,b?c=d",
                        "literal:literal:x | literal:x"
            })
    void aNameMeans(String written, String queue) {
        assertThat(context.createQueue(written)).isEqualTo(new HoldfastQueue(queue));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a,b | composite",
                "a::b | fully qualified",
                "orders.> | wildcards",
                "*.orders | wildcards",
                "orders.# | wildcards",
                "topic://news | not a topic",
                "temp-queue://x | not a temp-queue",
                "orders?consumer.priority=5 | consumer.priority",
                "orders?last-value-key=k | last-value-key",
                "orders?consumer.retroactive=true | consumer.retroactive",
                "orders?exclusive=yes | true or false",
                "orders?consumer.selector=%zz | escape",
                "Consumer.A.VirtualTopic.x | virtual topics",
                "ActiveMQ.Advisory.Queue | advisories",
                "activemq.management | management",
                "ActiveMQ.DLQ | deadLetterQueue"
            })
    void whatHoldfastLacksIsRefusedAndAStoredQueueOfThatNameStaysReachable(String name, String cause) {
        context.createProducer().send(new HoldfastQueue(name), "stored");

        assertThatThrownBy(() -> context.createQueue(name))
                .isInstanceOf(InvalidDestinationRuntimeException.class)
                .hasMessageContainingAll(name, cause, "literal:");

        assertThat(drain(context.createConsumer(context.createQueue("literal:" + name))))
                .containsExactly("stored");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders?consumer.exclusive=true", "orders?exclusive=true"})
    void anExclusiveConsumerHasTheQueueUntilItCloses(String name) {
        node.send("1", "2", "3");
        JMSConsumer owner = context.createConsumer(context.createQueue(name));
        JMSConsumer other = context.createConsumer(context.createQueue(name));

        assertThat(owner.receiveBodyNoWait(String.class)).isEqualTo("1");
        assertThat(other.receiveNoWait()).isNull();
        owner.close();
        assertThat(drain(other)).containsExactly("2", "3");
    }

    @Test
    void aNamesSelectorAndNoLocalApply() {
        JMSConsumer picky = context.createConsumer(context.createTopic("news?consumer.selector=JMSType%3D'b'"));
        JMSConsumer remote = context.createConsumer(context.createTopic("news?consumer.noLocal=true"));

        Stream.of("a", "b")
                .forEach(type ->
                        context.createProducer().setJMSType(type).send(context.createTopic("topic://news"), type));

        assertThat(drain(picky)).containsExactly("b");
        assertThat(drain(remote)).isEmpty();
    }

    @Test
    void aWildcardSubscriberHearsMatchingTopicsButNoTemporaryOne() throws JMSException {
        JMSConsumer prices = context.createConsumer(context.createTopic("prices.>"));
        JMSConsumer all = context.createConsumer(context.createTopic("#"));

        publish("prices.eu.fish", "costs.eu", "prices");
        context.createProducer().send(context.createTemporaryTopic(), "private");

        assertThat(prices.receiveNoWait().getJMSDestination()).isEqualTo(new HoldfastTopic("prices.eu.fish"));
        assertThat(drain(prices)).containsExactly("prices");
        assertThat(drain(all)).containsExactly("prices.eu.fish", "costs.eu", "prices");
        assertThatThrownBy(() -> publish("prices.>")).hasMessageContaining("for subscribers alone");
    }

    @Test
    void aDurableSubscriptionWithAWildcardKeepsWhatWasSentToItsVeryName() {
        context.createSharedDurableConsumer(new HoldfastTopic("prices.*"), "s").close();
        publish("literal:prices.*");
        node = node.restart();
        JMSContext later = node.factory.createContext();

        later.createProducer().send(later.createTopic("prices.eu"), "prices.eu");

        assertThat(drain(later.createSharedDurableConsumer(later.createTopic("prices.*"), "s")))
                .containsExactly("literal:prices.*", "prices.eu");
    }

    @Test
    void severalStoresRefuseAWildcardRatherThanMissATopic() {
        String other = TestNode.memoryDerby().get("storeUrl");
        try (TestNode several = new TestNode(
                TestNode.memoryDerby(), "stores.eu.storeUrl", other, "stores.eu.destinations", "prices.eu")) {
            assertThatThrownBy(() -> several.factory.createContext().createConsumer(new HoldfastTopic("prices.>")))
                    .hasMessageContaining("one store");
        }
    }
}
