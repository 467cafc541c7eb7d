package io.holdfast.internal.dispatch;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;

/** A consumer's request for one message, which remembers how it ended. */
final class Request implements PendingReceive {
    enum Kind {
        LOCAL,
        REMOTE,
        PREFETCH
    }

    static final String WAITING = "(waiting)";
    static final String EMPTY = "(empty)";
    static final String RETRY = "(ask again)";
    static final String CANCELLED = "(cancelled)";

    private final QueueConsumer consumer;
    private final boolean noWait;
    private final Kind kind;
    private String outcome = WAITING;

    /** With the count of this delivery. */
    StoredMessage message;

    Bytes body;
    StoreException failure;

    Request(QueueConsumer consumer, boolean noWait) {
        this(consumer, noWait, Kind.LOCAL);
    }

    Request(QueueConsumer consumer, boolean noWait, Kind kind) {
        this.kind = kind;
        this.consumer = consumer;
        this.noWait = noWait;
    }

    /** Returns a constant, the kind of a failure, or a message's text. A redelivery is {@code text#count}. */
    String outcome() {
        return outcome;
    }

    void cancel() {
        end(CANCELLED);
    }

    private boolean end(String how) {
        boolean first = !hasEnded();
        if (first) {
            outcome = how;
        }
        return first;
    }

    @Override
    public QueueConsumer consumer() {
        return consumer;
    }

    @Override
    public boolean isNoWait() {
        return noWait;
    }

    @Override
    public boolean isRemote() {
        return kind != Kind.LOCAL;
    }

    @Override
    public boolean isPrefetch() {
        return kind == Kind.PREFETCH;
    }

    @Override
    public boolean hasEnded() {
        return !outcome.equals(WAITING);
    }

    @Override
    public boolean endWith(StoredMessage delivered, int count, Bytes bytes) {
        boolean first = end(delivered.envelope().messageId() + (count == 1 ? "" : "#" + count));
        if (first) {
            message = delivered.withDeliveryCount(count);
            body = bytes;
        }
        return first;
    }

    @Override
    public void endEmpty() {
        end(EMPTY);
    }

    @Override
    public void endForRetry() {
        end(RETRY);
    }

    @Override
    public void fail(StoreException cause) {
        failure = cause;
        end(cause.kind().name());
    }
}
