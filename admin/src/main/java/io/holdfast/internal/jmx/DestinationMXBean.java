package io.holdfast.internal.jmx;

import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.Outcome;
import java.util.List;

/** A queue or a durable subscription on its master, under {@code io.holdfast:type=Destination}. An empty selector means all. */
public interface DestinationMXBean {
    long getDepth();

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

    Outcome remove();

    void pause();

    void resume();
}
