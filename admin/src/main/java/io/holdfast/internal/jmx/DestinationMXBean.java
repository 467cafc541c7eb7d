package io.holdfast.internal.jmx;

import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.Outcome;
import java.util.List;

/** A queue or a durable subscription on its master, under {@code io.holdfast:type=Destination}. An empty selector means all. */
public interface DestinationMXBean {
    long getDepth();

    long getNonPersistent();

    long getDelayed();

    long getInDoubt();

    long getOldestAgeMillis();

    boolean isPaused();

    long getArrived();

    long getLeft();

    double getArrivedPerSecond();

    double getLeftPerSecond();

    int getConsumers();

    int getInFlight();

    List<ConsumersInfo> getByNode();

    List<MessageInfo> browse(String selector, int limit);

    Outcome move(String selector, String queue);

    Outcome retry(String selector);

    Outcome delete(String selector);

    /** This and the next two take one message, by the id and the sequence that {@link #browse} has given. */
    Outcome moveMessage(String id, long sequence, String queue);

    Outcome retryMessage(String id, long sequence);

    Outcome deleteMessage(String id, long sequence);

    Outcome remove();

    void pause();

    void resume();
}
