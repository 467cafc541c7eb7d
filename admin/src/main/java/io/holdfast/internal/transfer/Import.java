package io.holdfast.internal.transfer;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/**
 * Writes an export to a store's inbox. Each file has its own inbox writer, whose counter records for good which parts
 * the store has had, so no part is imported twice.
 */
public final class Import {
    private static final Duration BODY_GRACE = Duration.ofHours(1);
    private static final int PARTS_IN_THE_INBOX = 16;

    /** What the file holds, and how many of its messages an earlier run had imported. */
    public record Result(Totals totals, long importedBefore) {}

    private Import() {}

    /** The whole file is checked before anything is written. */
    public static Result run(Administration admin, Path file, LongConsumer progress) {
        StoreAdmin target = admin.only();
        DryRun dryRun = new DryRun(target);
        EntryReader.read(file, dryRun);
        dryRun.named.forEach(destination -> checkBelongsIn(target, admin, destination));
        Importer importer = new Importer(target, progress);
        Totals totals = EntryReader.read(file, importer);
        target.master().awaitInbox();
        return new Result(totals, importer.skipped);
    }

    /**
     * Only dead letters may be imported into another store than their own. Forwarding other messages would let later
     * sends overtake, and leave pauses and duplicate keys behind.
     */
    private static void checkBelongsIn(StoreAdmin target, Administration admin, DestinationName destination) {
        if (destination.kind() == DestinationName.Kind.SUBSCRIPTION
                || (!destination.isTopic()
                        && target.settings().queuesForDeadLetters().contains(destination.name()))) {
            return;
        }
        String home = admin.homeOf(destination).name();
        if (!home.equals(target.name())) {
            throw Refusal.wrong(
                    "The file has %s, which belongs in store '%s'. Import it there, or first 'holdfast relocate' that to '%s'."
                            .formatted(destination, home, target.name()));
        }
    }

    /** Tracks which part is being read, and whether the store has had that part. */
    private abstract static class PartVisitor implements EntryReader.Visitor {
        final StoreAdmin target;
        final Store store;
        String writer = "";
        long part = 1;
        boolean isNew;

        PartVisitor(StoreAdmin target) {
            this.target = target;
            this.store = target.store();
        }

        @Override
        public void header(String exportId, String storeId) {
            if (storeId.equals(store.open().idText())) {
                throw Refusal.wrong(
                        "The file was exported from this very store, so its messages would be there twice. Import it into another.");
            }
            writer = "import" + Bytes.utf8(exportId).digest().substring(0, 32);
            isNew = !store.inbox().wasPosted(writer, part);
        }

        @Override
        public void partEnd() {
            part++;
            isNew = isNew || !store.inbox().wasPosted(writer, part);
        }
    }

    /** Finds what would clash with the store. */
    private static final class DryRun extends PartVisitor {
        private final Map<Subscription.Key, Subscription> existing;
        final Set<DestinationName> named = new LinkedHashSet<>();

        DryRun(StoreAdmin target) {
            super(target);
            this.existing = target.subscriptions().collect(Collectors.toMap(Subscription::key, durable -> durable));
        }

        @Override
        public void pause(DestinationName destination) {
            note(destination);
        }

        @Override
        public void message(Entry entry, Change.Add add) {
            note(add.destination());
        }

        private void note(DestinationName destination) {
            if (isNew) {
                named.add(destination);
            }
        }

        @Override
        public void subscription(Subscription subscription) {
            note(subscription.topic());
            if (isNew
                    && !existing.getOrDefault(subscription.key(), subscription).isLike(subscription)) {
                throw Refusal.wrong(
                        "The store has another durable %s. Remove that one first.".formatted(subscription.key()));
            }
        }

        @Override
        public void branch(Branch branch) {
            if (isNew && store.branch(branch.id()).isPresent()) {
                throw Refusal.wrong("The store has a branch %s already. Settle it first.".formatted(branch.id()));
            }
        }
    }

    private static final class Importer extends PartVisitor {
        private final LongConsumer progress;
        private final Map<DestinationName, Subscription> exported = new HashMap<>();
        private final Map<Subscription.Key, Subscription> imported = new HashMap<>();
        private final List<InboxChange> changes = new ArrayList<>();
        private final Map<Entry, List<Change.Add>> adds = new EnumMap<>(Entry.class);
        private long messages;
        long skipped;

        Importer(StoreAdmin target, LongConsumer progress) {
            super(target);
            this.progress = progress;
        }

        @Override
        public void subscription(Subscription subscription) {
            exported.put(subscription.queue(), subscription);
            String id = Bytes.utf8(writer + subscription.id()).digest().substring(0, 32);
            changes.add(InboxChange.of(new InboxEntry.Subscribe(subscription.withId(id))));
        }

        @Override
        public void pause(DestinationName destination) {
            if (isNew) {
                target.destination(mapped(destination)).setPaused(true);
            }
        }

        @Override
        public void keys(InboxEntry.Remember keys) {
            changes.add(InboxChange.of(keys));
        }

        @Override
        public void message(Entry entry, Change.Add add) {
            messages++;
            if (!isNew) {
                skipped++;
                return;
            }
            Change.Add own = new Change.Add(
                    mapped(add.destination()), add.envelope(), add.publisher(), add.dedupKey(), 0, add.deliveryCount());
            adds.computeIfAbsent(entry, unused -> new ArrayList<>())
                    .add(own.needsStaging() ? own.stagedBy(bytes -> store.stage(bytes, BODY_GRACE)) : own);
        }

        private DestinationName mapped(DestinationName name) {
            Subscription subscription = exported.get(name);
            if (subscription == null) {
                return name;
            }
            if (imported.isEmpty()) {
                target.master().awaitInbox();
                target.subscriptions().forEach(durable -> imported.put(durable.key(), durable));
            }
            return Optional.ofNullable(imported.get(subscription.key()))
                    .filter(subscription::isLike)
                    .map(Subscription::queue)
                    .orElseThrow(() -> StoreException.rejected(
                            "The durable %s has been changed or removed during the import. Make it as it was, and run this again."
                                    .formatted(subscription.key())));
        }

        @Override
        public void branch(Branch branch) {
            Branch prepared = branch.in(Branch.State.PREPARED).with(take(Entry.PENDING), List.of());
            List<Change.Add> held = take(Entry.HELD);
            if (branch.state() == Branch.State.PREPARED) {
                changes.add(InboxChange.of(new InboxEntry.Restore(prepared, held)));
            } else {
                changes.add(InboxChange.prepare(prepared));
                changes.add(InboxChange.of(
                        new InboxEntry.Decision(prepared, branch.state() == Branch.State.HEURISTIC_COMMIT, true)));
            }
        }

        private List<Change.Add> take(Entry entry) {
            return requireNonNullElse(adds.remove(entry), List.of());
        }

        @Override
        public void partEnd() {
            changes.add(InboxChange.of(new InboxEntry.Send(take(Entry.MESSAGE))));
            if (isNew) {
                // Each part has its own range of row numbers, so a later run need not know how many an earlier run
                // used.
                long rangeStart = (part - 1) * 2 * Entry.MOST_IN_A_PART;
                store.inbox().addCounter(writer);
                store.inbox().post(writer, new InboxBatch(part, rangeStart, InboxChange.merge(changes)));
                if (part % PARTS_IN_THE_INBOX == 0) {
                    target.master().awaitInbox();
                }
            }
            changes.clear();
            progress.accept(messages);
            super.partEnd();
        }
    }
}
