package io.holdfast.benchmarks.failover;

import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.time.Duration;

/**
 * Each second has a topic of its own, to which every node subscribes and publishes. So a master that is struck by a
 * fault goes on to publish where it knows of no subscriber, while another node makes one.
 */
final class FreshTopics {
    /** No other message of the load has it, which lets the audit tell these apart in SQL. */
    static final int PRIORITY = 9;

    private static final Duration PAUSE = Duration.ofMillis(40);

    private final String run;
    private String subscribedTo = "";

    FreshTopics(String run) {
        this.run = run;
    }

    private static String current() {
        return "second-" + System.currentTimeMillis() / 1000;
    }

    static JMSConsumer read(JMSContext context, String topic, String subscription) {
        return context.createSharedDurableConsumer(new HoldfastTopic(topic), subscription);
    }

    boolean subscribe(JMSContext context) {
        String topic = current();
        if (!topic.equals(subscribedTo)) {
            String name = run + "-" + topic;
            Event.print(Event.Type.SUBSCRIBING, topic + " " + name);
            read(context, topic, name).close();
            Event.print(Event.Type.SUBSCRIBED, topic + " " + name + " " + System.currentTimeMillis());
            subscribedTo = topic;
        }
        Load.pause(PAUSE);
        return true;
    }

    boolean publish(JMSContext context, long round) {
        String topic = current();
        String id = Account.id(run, round);
        long began = System.currentTimeMillis();
        context.createProducer().setPriority(PRIORITY).send(new HoldfastTopic(topic), id);
        Event.print(Event.Type.PUBLISHED, topic + " " + id + " " + began);
        Load.pause(PAUSE);
        return true;
    }
}
