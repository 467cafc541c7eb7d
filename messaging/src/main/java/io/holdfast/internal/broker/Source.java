package io.holdfast.internal.broker;

import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.Subscription;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a Receiver's messages wait. */
interface Source {
    /** Returns nothing until {@link #establish} has taken effect in that Tenure. */
    Optional<DestinationName> queueIn(Tenure tenure);

    default CompletableFuture<Void> establish(Broker broker) {
        return CompletableFuture.completedFuture(null);
    }

    /** Says whether waiting on a standby would miss its messages, rather than get them later. */
    boolean isTemporary();

    record Fixed(DestinationName queue) implements Source {
        @Override
        public Optional<DestinationName> queueIn(Tenure tenure) {
            return Optional.of(queue);
        }

        @Override
        public boolean isTemporary() {
            return queue.isTemporary();
        }
    }

    final class Durable implements Source {
        private final Subscription wanted;
        private final Supplier<String> ids;
        private @Nullable CompletableFuture<Void> posted;

        Durable(Subscription wanted, Supplier<String> ids) {
            this.wanted = wanted;
            this.ids = ids;
        }

        @Override
        public Optional<DestinationName> queueIn(Tenure tenure) {
            return tenure.topics()
                    .ifLoaded()
                    .flatMap(known -> known.find(wanted.key()))
                    .filter(wanted::isLike)
                    .map(Subscription::queue);
        }

        @Override
        public CompletableFuture<Void> establish(Broker broker) {
            Tenure tenure = broker.tenure().orElse(null);
            if (tenure == null) {
                return post(broker);
            }
            return queueIn(tenure).isPresent()
                    ? CompletableFuture.completedFuture(null)
                    : tenure.write(Change.recording(anew()));
        }

        private synchronized CompletableFuture<Void> post(Broker broker) {
            if (posted == null || posted.isCompletedExceptionally()) {
                posted = broker.post(new Post.Subscribe(anew()));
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
