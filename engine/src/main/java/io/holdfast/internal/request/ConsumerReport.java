package io.holdfast.internal.request;

import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.model.DestinationName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells the master of its consumers, through the inbox. The reports of one generation are numbered from 0.
 * Report 0 states everything, and each later report states what has changed. A node begins a new generation for each
 * epoch, and whenever a report may have been lost.
 *
 * @param seen the number of the last grant that the node has read
 * @param held in report 0, the grants whose messages the node's application has
 */
public record ConsumerReport(
        long epoch, long generation, long serial, String nodeName, long seen, List<Long> held, List<Item> items) {
    private static final int GENERATION_SHIFT = 40;

    /** Returns the number that a generation's grants follow. So no number is used twice, whichever master gives it. */
    public static long grantsAfter(long generation) {
        return generation << GENERATION_SHIFT;
    }

    /** The node draws the ids of consumers, credits, registrations and calls from one counter. */
    public sealed interface Item {}

    /**
     * A consumer's credit: its right to a run of messages, which are counted from 1.
     *
     * @param registration the consumer's subscription, or 0 if the consumer is a queue's
     * @param needed how many messages the application has asked for
     * @param limit how many messages the master may grant; those past {@code needed} are prefetched
     * @param noWait whether the credit ends if the queue cannot give what is needed
     */
    public record Demand(
            long consumer,
            long credit,
            long registration,
            DestinationName destination,
            String selector,
            boolean exclusive,
            long needed,
            long limit,
            boolean noWait)
            implements Item {}

    /** Ends a credit. The application has not seen the messages past {@code shown}, and will not. */
    public record Withdrawal(long credit, long shown) implements Item {}

    public record Close(long consumer) implements Item {}

    /** Gives back a message that the application had. Only {@code UNREADABLE} has a reason, and only {@code FAILED} may have a failure. */
    public record Return(
            long grant,
            Outcome outcome,
            String reason,
            @Nullable DeliveryFailure failure) implements Item {
        private static final int MAX_REASON = 1000;

        public Return {
            reason = reason.substring(0, Math.min(reason.length(), MAX_REASON));
        }

        public Return(long grant, Outcome outcome) {
            this(grant, outcome, "", null);
        }
    }

    /** The names are stored. */
    public enum Outcome {
        /** The attempt does not count. */
        UNSEEN,
        FAILED,
        UNREADABLE
    }

    /** A registration is confirmed if a master, or the node as master, has accepted it before. */
    public record Register(long id, Registration registration, boolean confirmed) implements Item {}

    public record Release(long registration) implements Item {}

    public record Call(long id, Question question) implements Item {}
}
