package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.Registration;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.work.Background;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One consumer's way to ask for messages, on any node and in any epoch. */
public final class Receiver implements AutoCloseable {
    private static final Duration RETRY = Duration.ofMillis(200);

    private final Brokers brokers;
    private final DestinationName destination;
    private final ReceiveSource source;
    private final QueueConsumer consumer;
    private final Runnable onClose;
    private final @Nullable Registration registration;
    private final boolean isSibling;
    private volatile boolean awaitsMaster;

    /** @param registration what the master must know of a subscription's consumer */
    Receiver(
            Brokers brokers,
            DestinationName destination,
            ReceiveSource source,
            Selector selector,
            @Nullable Registration registration,
            Runnable onClose) {
        this.brokers = brokers;
        this.destination = destination;
        this.source = source;
        this.consumer = new QueueConsumer(selector);
        this.registration = registration;
        this.isSibling = false;
        this.onClose = onClose;
    }

    private Receiver(Receiver first) {
        this.brokers = first.brokers;
        this.destination = first.destination;
        this.source = first.source;
        this.consumer = new QueueConsumer(first.consumer.selector());
        this.registration = first.registration;
        this.isSibling = true;
        this.onClose = () -> {};
    }

    /** Has this consumer take all of its queue's messages, or wait until it can. This must come before its first request. */
    public Receiver exclusive() {
        consumer.describe(consumer.selector(), true, "");
        return this;
    }

    /** Asks for the next message. On a standby that does not consume, the queue looks empty until the role changes. */
    public ReceiveRequest request() {
        return brokers.knownHomeOf(destination)
                .map(broker -> broker.receives().request(this))
                .orElseGet(this::awaitHome);
    }

    /** A store that is down, or is another node's journal, is waited out as it would be if it were the only one. */
    private ReceiveRequest awaitHome() {
        ReceiveRequest request = new ReceiveRequest(this, null);
        Background.whenDone(brokers.homeOf(destination), (home, failure) -> {
            StoreException cause = failure == null ? null : StoreException.of(failure);
            if (cause == null) {
                request.endForRetry();
            } else if (cause.kind() == StoreException.Kind.NOT_MASTER && source.isTemporary()) {
                request.fail(cause);
            } else if (cause.kind() == StoreException.Kind.NOT_MASTER
                    || (cause.kind() == StoreException.Kind.UNAVAILABLE && !request.isNoWait())) {
                Background.whenDone(
                        brokers.timer().after(request.isNoWait() ? Duration.ZERO : RETRY, request::endEmpty),
                        (retried, stopped) -> {
                            if (stopped != null) {
                                request.fail(cause);
                            }
                        });
            } else {
                request.fail(cause);
            }
        });
        return request;
    }

    /** Says whether this node can consume from the destination's store, or has yet to find that store. */
    public boolean mayBeServed() {
        return brokers.knownHomeOf(destination)
                .map(broker -> broker.master().isPresent() || broker.remote().isEnabled())
                .orElse(true);
    }

    /** Returns one more consumer of the same messages, which counts as part of this Receiver. */
    public Receiver sibling() {
        return new Receiver(this);
    }

    /** Completes once the master knows of a subscription. On a standby that does not consume, a durable subscription is only posted. */
    public CompletableFuture<Void> establish() {
        return brokers.homeOf(destination).thenCompose(home -> {
            CompletableFuture<Void> recorded = source.establish(home);
            if (registration == null) {
                return recorded;
            }
            CompletableFuture<Void> registered = home.remote().register(registration);
            if (consumer.isClosed() && !isSibling) {
                home.remote().release(registration);
            }
            return CompletableFuture.allOf(recorded, registered);
        });
    }

    DestinationName destination() {
        return destination;
    }

    Optional<Registration> registration() {
        return Optional.ofNullable(registration);
    }

    /** After {@link #close}, returns the store whose master has yet to hear of that, if other nodes could notice. */
    Optional<Broker> storeToTell() {
        return brokers.knownHomeOf(destination).filter(home -> awaitsMaster);
    }

    ReceiveSource source() {
        return source;
    }

    QueueConsumer consumer() {
        return consumer;
    }

    @Override
    public void close() {
        if (consumer.close()) {
            brokers.knownHomeOf(destination).map(Broker::remote).ifPresent(remote -> {
                awaitsMaster = remote.close(this) || registration != null;
                if (registration != null && !isSibling) {
                    remote.release(registration);
                }
            });
            onClose.run();
        }
    }
}
