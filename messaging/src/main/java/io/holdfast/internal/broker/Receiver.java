package io.holdfast.internal.broker;

import io.holdfast.internal.selector.Selector;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One consumer, as the broker knows it: what it reads, and whose the groups are that it has begun. */
public final class Receiver implements AutoCloseable {
    private final Broker broker;
    private final Source source;
    private final Selector selector;
    private final Runnable onClose;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable DispatchQueue lastQueue;
    private volatile boolean hasHadGroup;

    Receiver(Broker broker, Source source, Selector selector, Runnable onClose) {
        this.broker = broker;
        this.source = source;
        this.selector = selector;
        this.onClose = onClose;
    }

    /** Asks for the next message. Off the master the queue looks empty until the role changes. */
    public Pull pull() {
        return broker.pull(this);
    }

    /** Returns one more consumer of the same messages, which counts as part of this one. */
    public Receiver sibling() {
        return new Receiver(broker, source, selector, () -> {});
    }

    /** Completes once a durable subscription is recorded, or on a standby posted. */
    public CompletableFuture<Void> establish() {
        return source.establish(broker);
    }

    Source source() {
        return source;
    }

    Selector selector() {
        return selector;
    }

    boolean isClosed() {
        return closed.get();
    }

    void markGroupOwner() {
        hasHadGroup = true;
    }

    boolean hasHadGroup() {
        return hasHadGroup;
    }

    void servedBy(DispatchQueue queue) {
        lastQueue = queue;
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            DispatchQueue queue = lastQueue;
            if (queue != null) {
                queue.closed(this);
            }
            onClose.run();
        }
    }
}
