package io.holdfast.internal.node;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.work.Futures;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a Receiver's messages wait. */
interface ReceiveSource {
    /** Returns nothing until {@link #establish} has taken effect in that LocalMaster. */
    Optional<DestinationName> queueIn(LocalMaster master);

    default CompletableFuture<Void> establish(Broker broker) {
        return Futures.done();
    }

    /** Says whether waiting on a standby would miss the source's messages, rather than get them later. */
    boolean isTemporary();

    record Fixed(DestinationName queue) implements ReceiveSource {
        @Override
        public Optional<DestinationName> queueIn(LocalMaster master) {
            return Optional.of(queue);
        }

        @Override
        public boolean isTemporary() {
            return queue.isTemporary();
        }
    }

    final class Durable implements ReceiveSource {
        private final Subscription wanted;
        private final Supplier<String> ids;
        private @Nullable CompletableFuture<Void> posted;

        Durable(Subscription wanted, Supplier<String> ids) {
            this.wanted = wanted;
            this.ids = ids;
        }

        @Override
        public Optional<DestinationName> queueIn(LocalMaster master) {
            return master.knownSubscription(wanted.key()).filter(wanted::isLike).map(Subscription::queue);
        }

        @Override
        public CompletableFuture<Void> establish(Broker broker) {
            LocalMaster master = broker.master().orElse(null);
            if (master == null) {
                return post(broker);
            }
            return queueIn(master).isPresent() ? Futures.done() : master.write(Change.recording(anew()));
        }

        private synchronized CompletableFuture<Void> post(Broker broker) {
            if (posted == null || posted.isCompletedExceptionally()) {
                posted = broker.post(InboxChange.of(new InboxEntry.Subscribe(anew())));
            }
            return posted;
        }

        private Subscription anew() {
            return wanted.withId(ids.get());
        }

        @Override
        public boolean isTemporary() {
            return false;
        }
    }
}
