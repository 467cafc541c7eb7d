package io.holdfast.internal.transfer;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.master.SendRowMessages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.ImportCodec;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.SubscriptionCodec;
import io.holdfast.internal.request.PauseList;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.text.Text;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Writes all that a store holds at one moment to a file, without taking the lease or changing anything. */
public final class Export {
    private static final int PAGE = 256;
    private static final int KEYS_AT_ONCE = 1000;

    private final Store store;
    private final EntryWriter out;
    private final Set<DestinationName> subscriptions = new HashSet<>();

    /** By sequence, the held rows that go with their Branch, or that a decision in the inbox has consumed. */
    private final Set<Long> taken = new HashSet<>();

    /** By sequence, the delivery counts of granted rows, and of held rows that a decision in the inbox has freed. */
    private final Map<Long, Integer> freed = new HashMap<>();

    private final Set<Long> consumed = new HashSet<>();

    private Export(Store store, EntryWriter out) {
        this.store = store;
        this.out = out;
    }

    /** The file appears only once it is whole and synced, and only its owner can read it. */
    public static Totals run(Settings settings, Path file, LongConsumer progress) {
        if (Files.exists(file)) {
            throw Refusal.wrong("The file %s exists already.".formatted(file));
        }
        try (Store store = StoreProvider.storeFor(settings.without(Setting.JOURNAL_DIRECTORY))) {
            StoreInfo info = store.open();
            Runnable checkUnchanged = beginSnapshot(store, info);
            Path draft =
                    Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), "holdfast-export", ".part");
            try (FileOutputStream bytes = new FileOutputStream(draft.toFile())) {
                EntryWriter out = new EntryWriter(bytes, progress);
                Export export = new Export(store, out);
                export.writeAll(info);
                export.writeSendRows(
                        new SendRowMessages(settings, UUID.randomUUID().toString(), System::currentTimeMillis));
                checkUnchanged.run();
                Totals totals = out.end();
                bytes.getFD().sync();
                bytes.getChannel().close();
                Files.move(draft, file);
                return totals;
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new StoreException(Kind.UNAVAILABLE, "The file %s cannot be written: %s".formatted(file, e), e);
        }
    }

    /** The returned check fails unless all reads since this call saw one state of the store. */
    private static Runnable beginSnapshot(Store store, StoreInfo info) {
        LeaseState lease = checkComplete(store.leaseRow().read());
        if (store.holdSnapshot()) {
            // A snapshot begins with its first read.
            store.subscriptions();
            checkComplete(store.leaseRow().read());
            return () -> {};
        }
        lease.masterOf(info).ifPresent(master -> {
            throw new StoreException(
                    Kind.NOT_MASTER,
                    "Node '%s' is master. Stop it first: this kind of store cannot be read at one moment beside a master."
                            .formatted(Text.printable(master.nodeName())));
        });
        Supplier<List<Object>> state =
                () -> List.of(store.leaseRow().read().epoch(), store.inbox().ends(), Set.copyOf(store.branches()));
        List<Object> before = state.get();
        return () -> {
            LeaseState now = store.leaseRow().read();
            if (!state.get().equals(before) || now.expiresAt() != lease.expiresAt()) {
                throw new StoreException(
                        Kind.NOT_MASTER, "A node has changed the store during the export. Stop every node first.");
            }
        };
    }

    private static LeaseState checkComplete(LeaseState lease) {
        JournalMark mark = lease.mark();
        if (mark != null) {
            throw new StoreException(
                    Kind.NOT_MASTER,
                    "The export would be incomplete: %s. A clean stop of that node moves them there."
                            .formatted(mark.describe()));
        }
        return lease;
    }

    private void writeAll(StoreInfo info) {
        out.add(Entry.HEADER, Encoding.of(fields -> {
            Encoding.writeText(fields, UUID.randomUUID().toString());
            Encoding.writeText(fields, info.idText());
        }));
        writeSubscriptions();
        out.endPart();
        PauseList.in(store.register()).stream()
                .filter(this::isExported)
                .forEach(name -> out.add(Entry.PAUSE, Encoding.of(fields -> Encoding.writeText(fields, name.key()))));
        writeKeys();
        readGrants();
        store.branches()
                .forEach(summary -> writeBranch(store.branch(summary.id()).orElseThrow()));
        store.destinations().stream().filter(this::isExported).forEach(this::writeQueue);
        eachInboxEntry(entry -> {
            List<Change.Add> adds = entry instanceof InboxEntry.Decision decision && decision.committed()
                    ? decision.branch().adds()
                    : entry.carried();
            adds.forEach(add -> write(Entry.MESSAGE, add));
        });
    }

    /** The messages of a subscription that has ended are about to be deleted. */
    private boolean isExported(DestinationName name) {
        return name.kind() != DestinationName.Kind.SUBSCRIPTION || subscriptions.contains(name);
    }

    /** Also collects the inbox's decisions in {@link #taken} and {@link #freed}. */
    private void writeSubscriptions() {
        Map<Subscription.Key, Subscription> active = new LinkedHashMap<>();
        store.subscriptions().stream()
                .filter(durable -> durable.state() == Subscription.State.ACTIVE)
                .forEach(durable -> active.put(durable.key(), durable));
        eachInboxEntry(entry -> {
            if (entry instanceof InboxEntry.Subscribe subscribe) {
                active.putIfAbsent(subscribe.subscription().key(), subscribe.subscription());
            } else if (entry instanceof InboxEntry.Decision decision) {
                for (Branch.Consumed received : decision.branch().consumed()) {
                    if (decision.committed()) {
                        taken.add(received.ref().sequence());
                    } else {
                        freed.put(received.ref().sequence(), received.deliveryCount());
                    }
                }
            } else if (entry instanceof InboxEntry.Restore
                    || entry instanceof InboxEntry.Remember
                    || entry instanceof InboxEntry.Unreadable) {
                throw Refusal.wrong(
                        "The inbox holds part of an import, or a row that cannot be read. Let a master drain it first.");
            }
        });
        for (Subscription subscription : active.values()) {
            subscriptions.add(subscription.queue());
            out.add(Entry.SUBSCRIPTION, SubscriptionCodec.encode(subscription).array());
        }
    }

    /** A message that a node has consumed is still in its queue until the master drains that node's row. */
    private void readGrants() {
        for (Grant.Row row : store.grants().all()) {
            StoredMessage message = row.message();
            if (message != null && row.state() == Grant.State.CONSUMED) {
                consumed.add(message.sequence());
            } else if (message != null && row.state() != Grant.State.PREPARED) {
                freed.merge(message.sequence(), message.deliveryCount() + 1, Math::max);
            }
        }
    }

    private void eachInboxEntry(Consumer<InboxEntry> reader) {
        for (Inbox.End end : store.inbox().ends()) {
            long after = 0;
            for (List<InboxRow> rows = store.inbox().read(end).rows();
                    !rows.isEmpty();
                    rows = store.inbox().read(end, after).rows()) {
                rows.forEach(row -> reader.accept(row.entry()));
                after = rows.get(rows.size() - 1).number();
            }
        }
    }

    private void writeSendRows(SendRowMessages messages) {
        for (List<SendRow> rows = store.inbox().sendRows(Long.MIN_VALUE);
                !rows.isEmpty();
                rows = store.inbox().sendRows(rows.get(rows.size() - 1).id())) {
            rows.forEach(row -> write(Entry.MESSAGE, messages.of(row)));
        }
    }

    private void writeKeys() {
        for (List<Change.DedupKey> page = store.dedupKeys("", KEYS_AT_ONCE);
                !page.isEmpty();
                page = store.dedupKeys(page.get(page.size() - 1).key(), KEYS_AT_ONCE)) {
            List<Change.DedupKey> keys =
                    page.stream().filter(key -> !key.window().isNegative()).toList();
            out.add(Entry.KEYS, ImportCodec.encode(new InboxEntry.Remember(keys)));
        }
    }

    /** A branch that an operator has settled is written empty: its messages are in the queues or the inbox. */
    private void writeBranch(Branch branch) {
        if (branch.state() == Branch.State.PREPARED) {
            if (branch.multiStore() != null) {
                throw Refusal.wrong(
                        "Branch %s belongs to an unfinished transaction on several stores, which one store's export cannot hold. Try again, or settle it."
                                .formatted(branch.id()));
            }
            for (Branch.Consumed received : branch.consumed()) {
                MessageRef ref = received.ref();
                taken.add(ref.sequence());
                store.page(ref.destination(), ref.lane(), ref.sequence() - 1, ref.sequence(), 1)
                        .forEach(row ->
                                write(Entry.HELD, Change.Add.as(row.withDeliveryCount(received.deliveryCount()))));
            }
            branch.adds().forEach(add -> write(Entry.PENDING, add));
        }
        out.add(Entry.BRANCH, Encoding.of(fields -> {
            Encoding.writeText(fields, branch.id().toString());
            Encoding.writeText(fields, branch.nodeName());
            fields.writeLong(branch.preparedAt());
            Encoding.writeText(fields, branch.state().name());
        }));
    }

    private void writeQueue(DestinationName queue) {
        long horizon = store.horizon(queue);
        for (int lane = Envelope.MAX_PRIORITY; lane >= Envelope.LOWEST_LANE; lane--) {
            for (List<StoredMessage> page = store.page(queue, lane, 0, Long.MAX_VALUE, PAGE);
                    !page.isEmpty();
                    page = store.page(queue, lane, page.get(page.size() - 1).sequence(), Long.MAX_VALUE, PAGE)) {
                page.stream()
                        .filter(row -> !row.held() || !taken.contains(row.sequence()))
                        .filter(row -> !consumed.contains(row.sequence()))
                        .forEach(row -> writeRow(row, horizon));
            }
        }
    }

    /** A message that may have been delivered is flagged as redelivered in the export. */
    private void writeRow(StoredMessage row, long horizon) {
        if (row.held() && !freed.containsKey(row.sequence())) {
            throw StoreException.damaged("Message %s of %s is held by a branch that is gone."
                    .formatted(row.envelope().messageId(), row.destination()));
        }
        int count = freed.getOrDefault(row.sequence(), row.deliveryCount());
        boolean suspect = row.sequence() <= horizon && row.envelope().dueAt() == 0;
        write(Entry.MESSAGE, Change.Add.as(row.withDeliveryCount(Math.max(count, suspect ? 1 : 0))));
    }

    private void write(Entry entry, Change.Add add) {
        if (isExported(add.destination())) {
            Envelope envelope = add.envelope();
            Body body = envelope.body() instanceof Body.Staged staged
                    ? new Body.Inline(store.read(staged))
                    : envelope.body();
            Envelope whole = envelope.with(envelope.headers(), body);
            Change.Add exported =
                    new Change.Add(add.destination(), whole, add.publisher(), add.dedupKey(), 0, add.deliveryCount());
            out.add(entry, Entry.encode(exported));
        }
    }
}
