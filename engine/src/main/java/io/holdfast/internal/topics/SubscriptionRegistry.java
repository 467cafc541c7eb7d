package io.holdfast.internal.topics;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One epoch's knowledge of the durable subscriptions, and the rules by which they change. */
public final class SubscriptionRegistry {
    private final Supplier<List<Subscription>> stored;
    private final AtomicReference<@Nullable DurableSubscriptions> known = new AtomicReference<>();

    public SubscriptionRegistry(Supplier<List<Subscription>> stored) {
        this.stored = stored;
    }

    public Optional<DurableSubscriptions> ifLoaded() {
        return Optional.ofNullable(known.get());
    }

    /** May read the Store. The writer loads before its first change, so a read that a change overtakes is dropped. */
    public DurableSubscriptions load() {
        if (known.get() == null) {
            known.compareAndSet(null, DurableSubscriptions.of(stored.get()));
        }
        return requireNonNull(known.get());
    }

    /** Like {@link #load}, but returns null if a subscription's record is damaged. The Router reports the damage. */
    public @Nullable DurableSubscriptions loadUnlessDamaged() {
        try {
            return load();
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            return null;
        }
    }

    public void committed(List<Subscription> records) {
        known.set(requireNonNull(known.get()).after(records));
    }

    /** Returns the records that bring about what the Change asks for. */
    public List<Subscription> plan(Change change) {
        List<Subscription> records = new ArrayList<>();
        for (Subscription asked : change.records().subscriptions()) {
            records.addAll(plan(asked, load().after(records)));
        }
        for (InboxRow row : change.inbox().drained()) {
            // A standby must not replace a subscription, and lose its messages, under the master's consumers.
            if (row.entry() instanceof InboxEntry.Subscribe posted) {
                DurableSubscriptions now = load().after(records);
                if (now.find(posted.subscription().key()).isEmpty()) {
                    records.addAll(plan(posted.subscription(), now));
                }
            }
        }
        return records;
    }

    private static List<Subscription> plan(Subscription asked, DurableSubscriptions now) {
        Subscription existing = now.find(asked.key()).orElse(null);
        if (asked.state() == Subscription.State.PURGED) {
            return List.of(asked);
        }
        if (asked.state() == Subscription.State.ENDED) {
            return existing == null ? List.of() : List.of(existing.in(Subscription.State.ENDED));
        }
        if (existing == null) {
            if (now.isFull()) {
                throw StoreException.rejected("The store has %s durable subscriptions already. Unsubscribe some."
                        .formatted(DurableSubscriptions.MAX));
            }
            return List.of(asked);
        }
        existing.checkMayBecome(asked);
        return existing.isLike(asked) ? List.of() : List.of(existing.in(Subscription.State.ENDED), asked);
    }
}
