package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.PendingReceive;
import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A consumer's request for one message. The request ends with a Delivery, or empty, or with a hint to ask again. */
public final class ReceiveRequest implements PendingReceive {
    private final CompletableFuture<Optional<Delivery>> result = new CompletableFuture<>();
    private final Receiver receiver;
    private final @Nullable Broker broker;
    private volatile Runnable review = () -> {};
    private volatile @Nullable LocalMaster master;
    private volatile @Nullable DispatchQueue queue;
    private volatile boolean noWait;
    private volatile boolean timedOut;
    private volatile boolean foundEmpty;

    ReceiveRequest(Receiver receiver, @Nullable Broker broker) {
        this.broker = broker;
        this.receiver = receiver;
    }

    /** Returns nothing if the request only waits for its destination's store to be found. */
    Optional<Broker> broker() {
        return Optional.ofNullable(broker);
    }

    Receiver receiver() {
        return receiver;
    }

    /** The result may complete on one of the node's threads, so what depends on it must not block. */
    public CompletableFuture<Optional<Delivery>> result() {
        return result;
    }

    /** Says whether the request ended because there is no message, rather than because the caller should ask again. */
    public boolean foundEmpty() {
        return foundEmpty;
    }

    /** Stops waiting for new messages. A message that is in the Store already is still fetched. */
    public void endWhenEmpty() {
        noWait = true;
        review.run();
    }

    /** Like {@link #endWhenEmpty}, for a request that has waited for as long as it may. */
    void timeOut() {
        timedOut = true;
        endWhenEmpty();
    }

    boolean hasTimedOut() {
        return timedOut;
    }

    /** Returns false if the request had ended already; the caller must then deal with the result. */
    public boolean cancel() {
        boolean cancelled = result.complete(Optional.empty());
        if (cancelled) {
            review.run();
        }
        return cancelled;
    }

    /** Cancels the request, and puts back a message that had arrived but that nobody will look at. */
    public void abandon() {
        if (!cancel() && !result.isCompletedExceptionally()) {
            result.join().ifPresent(Delivery::putBackUnseen);
        }
    }

    /** Like {@link #abandon}, after an Error, and even if the caller has taken the message. See {@link Receipt#forfeit}. */
    public void forfeit() {
        if (!result.complete(Optional.empty())
                && !result.isCompletedExceptionally()
                && result.join().isPresent()) {
            result.join().get().receipt().forfeit();
        }
    }

    /** @param onChange runs when the request is cancelled, or stops waiting for new messages */
    void park(Runnable onChange) {
        review = onChange;
    }

    void sendTo(LocalMaster target, DestinationName name) {
        DispatchQueue found = target.epoch().queue(name);
        master = target;
        queue = found;
        review = found::reviewRequests;
        found.receive(this);
    }

    @Override
    public QueueConsumer consumer() {
        return receiver.consumer();
    }

    @Override
    public boolean isNoWait() {
        return noWait;
    }

    @Override
    public boolean hasEnded() {
        return result.isDone();
    }

    @Override
    public boolean endWith(StoredMessage message, int count, Bytes body) {
        Receipt receipt =
                new Receipt.Local(requireNonNull(master), requireNonNull(queue), message.withDeliveryCount(count));
        return endWith(new Delivery(receipt, message, body));
    }

    boolean endWith(Delivery delivery) {
        return result.complete(Optional.of(delivery));
    }

    @Override
    public void endEmpty() {
        foundEmpty = noWait;
        endForRetry();
    }

    @Override
    public void endForRetry() {
        result.complete(Optional.empty());
    }

    @Override
    public void fail(StoreException failure) {
        result.completeExceptionally(failure);
    }
}
