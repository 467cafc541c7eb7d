package io.holdfast.simulation;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import java.util.ArrayList;
import java.util.List;

/** All that is known of one message in one queue or subscription. */
final class Copy {
    enum End {
        CONSUMED,
        EXPIRED,
        DEAD_LETTER
    }

    final SentMessage message;
    final DestinationName queue;
    final List<Work> receivers = new ArrayList<>();
    final List<Grant.Id> grants = new ArrayList<>();
    /** The takeovers and Errors that the run had seen when it arrived, or -1 if that is not known. */
    final long upsetsBefore;
    /** The true time at which it was stored with no delay left, or null until then. */
    Long readyAtNanos;

    int highestCount;
    End end;

    Copy(SentMessage message, DestinationName queue, long upsetsBefore) {
        this.message = message;
        this.queue = queue;
        this.upsetsBefore = upsetsBefore;
    }

    static Copy inMemory(SentMessage message) {
        Copy copy = new Copy(message, message.destination(), -1);
        copy.readyAtNanos = message.sentAtNanos();
        return copy;
    }

    long consumptions() {
        return receivers.stream()
                .filter(work -> work.state == Work.State.COMMITTED)
                .count();
    }

    @Override
    public String toString() {
        return message.id() + " in " + queue;
    }
}
