package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Publish and subscribe: the four kinds of subscription. */
class SubscriptionTest extends OnSharedNode {
    private final Topic other = new HoldfastTopic(name + ".other");

    enum Kind {
        PLAIN,
        SHARED,
        DURABLE,
        SHARED_DURABLE
    }

    private JMSConsumer subscribe(Kind kind, JMSContext context, Topic to, String selector) {
        return switch (kind) {
            case PLAIN -> context.createConsumer(to, selector);
            case SHARED -> context.createSharedConsumer(to, name, selector);
            case DURABLE -> context.createDurableConsumer(to, name, selector, false);
            case SHARED_DURABLE -> context.createSharedDurableConsumer(to, name, selector);
        };
    }

    @ParameterizedTest
    @EnumSource
    void onlyADurableOneKeepsWhatComesWhileItHasNoConsumer(Kind kind) {
        send(topic, "before");
        try (JMSContext context = client(name)) {
            JMSConsumer consumer = subscribe(kind, context, topic, null);
            send(topic, "read", "unread");
            assertThat(show(consumer.receiveNoWait())).isEqualTo("read");
        }
        send(topic, "between");
        JMSConsumer again = subscribe(kind, client(name), topic, "");
        send(topic, "after");

        boolean durable = kind == Kind.DURABLE || kind == Kind.SHARED_DURABLE;
        assertThat(drain(again)).isEqualTo(durable ? List.of("unread", "between", "after") : List.of("after"));
    }

    @ParameterizedTest
    @EnumSource
    void aSelectorChoosesAndEachClientGetsItsOwnCopy(Kind kind) {
        JMSConsumer red = subscribe(kind, client(name), topic, "colour = 'red'");
        JMSConsumer all = subscribe(kind, client(name + 2), topic, "");
        JMSProducer producer = factory.createContext().createProducer();
        producer.setProperty("colour", "blue").send(topic, "a");
        producer.setProperty("colour", "red").send(topic, "b");
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(topic, "c");

        assertThat(drain(red)).containsExactly("b", "c");
        assertThat(drain(all)).containsExactly("a", "b", "c");
        assertThat(drain(queue)).isEmpty();
        assertThat(red.getMessageSelector()).isEqualTo("colour = 'red'");
        assertThat(all.getMessageSelector()).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedConsumerLeavesItsNameFree(Kind kind) {
        JMSContext context = client(name);

        assertAllThrow(InvalidDestinationRuntimeException.class, () -> subscribe(kind, context, null, null));
        assertAllThrow(InvalidSelectorRuntimeException.class, () -> subscribe(kind, context, topic, "= 'a'"));

        JMSConsumer consumer = subscribe(kind, context, topic, null);
        send(topic, "a");
        assertThat(drain(consumer)).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource
    void aRollbackRedeliversAndACommitOutlivesTheConsumer(Kind kind) {
        JMSContext context = client(name).createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = subscribe(kind, context, topic, null);
        send(topic, "a", "b");
        assertThat(drain(consumer)).containsExactly("a", "b");
        context.rollback();
        assertThat(drain(consumer)).containsExactly("a#2", "b#2");

        consumer.close();
        context.createProducer().send(queue, "reply");
        context.commit();

        assertThat(drain(queue)).containsExactly("reply");
        assertThat(drain(subscribe(kind, context, topic, null))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "SHARED_DURABLE"})
    void consumersOfASharedOneDivideItsMessagesAndMustAgree(Kind kind) {
        JMSConsumer first = subscribe(kind, factory.createContext(), topic, null);
        JMSContext context = factory.createContext();
        JMSConsumer second = subscribe(kind, context, topic, null);
        send(topic, "a", "b", "c");

        assertAllThrow(
                JMSRuntimeException.class,
                () -> subscribe(kind, context, other, null),
                () -> subscribe(kind, context, topic, "n = 1"));
        assertThat(show(second.receiveNoWait())).isEqualTo("a");
        assertThat(show(first.receiveNoWait())).isEqualTo("b");
        first.close();
        assertThat(drain(second)).containsExactly("c");
    }

    @ParameterizedTest
    @EnumSource(names = {"DURABLE", "SHARED_DURABLE"})
    void anotherTopicOrSelectorReplacesADurableOne(Kind kind) {
        JMSContext context = client(name);
        subscribe(kind, context, topic, null).close();
        send(topic, "for the first");
        try (JMSConsumer selective = subscribe(kind, context, topic, "n IS NULL")) {
            assertThat(drain(selective)).isEmpty();
            send(topic, "for the second");
        }
        JMSConsumer moved = subscribe(kind, context, other, "n IS NULL");
        send(topic, "old topic");
        send(other, "new topic");

        assertThat(drain(moved)).containsExactly("new topic");
    }

    @ParameterizedTest
    @EnumSource(names = {"DURABLE", "SHARED_DURABLE"})
    void unsubscribingNeedsTheClientIdAndNoConsumer(Kind kind) {
        JMSContext context = client(name);
        JMSConsumer consumer = subscribe(kind, context, topic, null);
        send(topic, "a");
        assertAllThrow(JMSRuntimeException.class, () -> context.unsubscribe(name));
        consumer.close();
        assertAllThrow(
                InvalidDestinationRuntimeException.class,
                () -> factory.createContext().unsubscribe(name),
                () -> context.unsubscribe("unknown"),
                () -> context.unsubscribe(null));

        context.unsubscribe(name);

        assertAllThrow(InvalidDestinationRuntimeException.class, () -> context.unsubscribe(name));
        assertThat(drain(subscribe(kind, context, topic, null))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionCanEndAfterItsSubscription(boolean commit) {
        JMSContext context = client(name).createContext(JMSContext.SESSION_TRANSACTED);
        try (JMSConsumer consumer = context.createDurableConsumer(topic, name)) {
            send(topic, "a");
            assertThat(drain(consumer)).containsExactly("a");
        }
        context.createProducer().send(queue, "reply");
        context.unsubscribe(name);

        if (commit) {
            context.commit();
        } else {
            context.rollback();
        }

        assertThat(drain(queue)).hasSize(commit ? 1 : 0);
        assertThat(drain(context.createDurableConsumer(topic, name))).isEmpty();
    }

    @Test
    void anUnsharedDurableOneNeedsAClientIdAndTakesOneConsumer() throws JMSException {
        Session anonymous = session(Session.AUTO_ACKNOWLEDGE);
        assertAllThrow(
                IllegalStateException.class,
                () -> anonymous.createDurableConsumer(topic, name),
                () -> anonymous.createDurableSubscriber(topic, name, null, true));
        assertAllThrow(
                IllegalStateRuntimeException.class,
                () -> factory.createContext().createDurableConsumer(topic, name));

        JMSContext context = client(name);
        context.createDurableConsumer(topic, name);
        assertAllThrow(
                JMSRuntimeException.class,
                () -> context.createDurableConsumer(topic, name),
                () -> context.createDurableConsumer(other, name));
    }

    @Test
    void aDurableNameIsSharedOrNotAndApartFromOnesThatAreNotDurable() {
        JMSContext context = client(name);
        context.createDurableConsumer(topic, "alone").close();
        context.createSharedDurableConsumer(topic, "shared").close();
        JMSConsumer namesake = context.createSharedConsumer(topic, "alone");
        send(topic, "a");

        assertAllThrow(
                JMSRuntimeException.class,
                () -> context.createSharedDurableConsumer(topic, "alone"),
                () -> context.createDurableConsumer(topic, "shared"));

        assertThat(drain(namesake)).containsExactly("a");
        assertThat(drain(context.createDurableConsumer(topic, "alone"))).containsExactly("a");
        assertThat(drain(context.createSharedDurableConsumer(topic, "shared"))).containsExactly("a");
    }

    @Test
    void noLocalLeavesOutEverySessionOfItsConnection() {
        JMSContext context = factory.createContext();
        JMSConsumer consumer = context.createConsumer(topic, null, true);
        context.createProducer().send(topic, "own");
        context.createContext(JMSContext.AUTO_ACKNOWLEDGE).createProducer().send(topic, "sibling");
        send(topic, "stranger");

        assertThat(drain(consumer)).containsExactly("stranger");
    }

    @Test
    void aDurableNoLocalLeavesOutItsClientIdAndChangingItStartsAfresh() {
        try (JMSContext first = client(name)) {
            first.createDurableConsumer(topic, name, null, true);
        }
        JMSContext context = client(name);
        context.createProducer().send(topic, "own");
        send(topic, "stranger", "unread");
        try (JMSConsumer consumer = context.createDurableConsumer(topic, name, null, true)) {
            assertThat(show(consumer.receiveNoWait())).isEqualTo("stranger");
        }

        JMSConsumer changed = context.createDurableConsumer(topic, name, null, false);
        context.createProducer().send(topic, "own again");

        assertThat(drain(changed)).containsExactly("own again");
    }

    @Test
    void theClassicApiMakesTheSameSubscriptions() throws JMSException {
        Connection connection = factory.createConnection();
        connection.setClientID(name);
        Session session = connection.createSession();
        // The length and the characters that every provider must take in a name.
        String longest = "aZ0_.-".repeat(22).substring(0, 128);
        TopicSubscriber subscriber = session.createDurableSubscriber(topic, longest, "n IS NULL", true);
        List<MessageConsumer> consumers = List.of(
                subscriber,
                session.createDurableConsumer(topic, "a"),
                session.createSharedConsumer(topic, "b"),
                session.createSharedDurableConsumer(topic, "c"));
        send(topic, "a");
        connection.start();

        for (MessageConsumer consumer : consumers) {
            assertThat(show(consumer.receiveNoWait())).isEqualTo("a");
        }
        assertThat(subscriber.getTopic()).isEqualTo(topic);
        assertThat(subscriber.getNoLocal()).isTrue();
    }
}
