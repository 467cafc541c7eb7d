package io.holdfast.internal.dispatch;

import io.holdfast.internal.selector.Selector;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A consumer, as a queue knows it from one request to the next: by its selector, and as the owner of message groups. */
public final class QueueConsumer {
    private volatile Selector selector;
    private volatile boolean exclusive;
    private volatile String nodeName = "";
    private final AtomicBoolean closed = new AtomicBoolean();
    /** Weak, since a consumer that asks no more must not keep an ended epoch in memory. */
    private volatile WeakReference<@Nullable DispatchQueue> lastQueue = new WeakReference<>(null);

    private volatile boolean hasHadGroup;

    public QueueConsumer(Selector selector) {
        this.selector = selector;
    }

    /** A master knows a consumer that it inherits only by its grants, until that consumer's node says more. */
    public void describe(Selector wanted, boolean wantsAll, String node) {
        selector = wanted;
        exclusive = wantsAll;
        nodeName = node;
    }

    public boolean isExclusive() {
        return exclusive;
    }

    /** Is empty for a consumer of the master's own. */
    String nodeName() {
        return nodeName;
    }

    public Selector selector() {
        return selector;
    }

    public boolean isClosed() {
        return closed.get();
    }

    void markGroupOwner() {
        hasHadGroup = true;
    }

    boolean hasHadGroup() {
        return hasHadGroup;
    }

    void servedBy(DispatchQueue queue) {
        if (!lastQueue.refersTo(queue)) {
            lastQueue = new WeakReference<>(queue);
        }
    }

    /** Frees the consumer's groups. Returns false if the consumer was closed already. */
    public boolean close() {
        boolean first = !closed.getAndSet(true);
        DispatchQueue queue = lastQueue.get();
        if (first && queue != null) {
            queue.closed(this);
        }
        return first;
    }
}
