package io.holdfast.internal.broker;

import io.holdfast.internal.store.StoreException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A consumer's request for one message. It ends with a Delivery, or empty, or with a hint to ask again. */
public final class Pull {
    private final CompletableFuture<Optional<Delivery>> result = new CompletableFuture<>();
    private final Receiver receiver;
    private final @Nullable Broker broker;
    private volatile Consumer<Pull> reviewer = pull -> {};
    private volatile boolean impatient;
    private volatile boolean foundEmpty;

    Pull(Receiver receiver, @Nullable Broker broker) {
        this.broker = broker;
        this.receiver = receiver;
    }

    /** Returns nothing if it only waits for its destination's store to be found. */
    public Optional<Broker> broker() {
        return Optional.ofNullable(broker);
    }

    Receiver receiver() {
        return receiver;
    }

    /** May complete on one of the broker's threads, so what depends on it must not block. */
    public CompletableFuture<Optional<Delivery>> result() {
        return result;
    }

    /** Says whether it ended because there is no message, rather than because the caller should ask again. */
    public boolean foundEmpty() {
        return foundEmpty;
    }

    /** Stops waiting for new messages. One that is in the Store already is still fetched. */
    public void endWhenEmpty() {
        impatient = true;
        reviewer.accept(this);
    }

    /** Returns false if it had ended already; the caller must then deal with its result. */
    public boolean cancel() {
        boolean cancelled = result.complete(Optional.empty());
        if (cancelled) {
            reviewer.accept(this);
        }
        return cancelled;
    }

    /** Cancels it, and puts back a message that had arrived but that nobody will look at. */
    public void abandon() {
        if (!cancel() && !result.isCompletedExceptionally()) {
            result.join().ifPresent(Delivery::putBackUnseen);
        }
    }

    void reviewedBy(Consumer<Pull> owner) {
        reviewer = owner;
    }

    boolean isImpatient() {
        return impatient;
    }

    boolean hasEnded() {
        return result.isDone();
    }

    boolean endWith(Delivery delivery) {
        return result.complete(Optional.of(delivery));
    }

    void endEmpty() {
        foundEmpty = impatient;
        endForRetry();
    }

    void endForRetry() {
        result.complete(Optional.empty());
    }

    void fail(StoreException failure) {
        result.completeExceptionally(failure);
    }
}
