package io.holdfast.internal.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.journal.MessageRows.State;
import io.holdfast.internal.log.Disk;
import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.Entry;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.JournalOptions;
import io.holdfast.internal.log.Range;
import io.holdfast.internal.log.RealDisk;
import io.holdfast.internal.log.Salvage;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Copies what can be saved of a damaged journal into a new one, and mends what the losses have left hanging. */
public final class Repair {
    private static final int ENTRIES_AT_ONCE = 64;
    /** The tables that are copied unchanged. The other tables are checked against these, or counted anew. */
    private static final List<Table> PLAIN = List.of(
            Table.DESTINATION,
            Table.HORIZON,
            Table.GONE,
            Table.WRITER,
            Table.SUBSCRIPTION,
            Table.DEDUP,
            Table.EPOCH,
            Table.FACT,
            Table.DATABASE);

    /**
     * What the new journal holds.
     *
     * @param losses how many lines were reported
     */
    public record Result(long messages, long branches, long losses) {}

    private final View source;
    private final Journal target;
    private final Consumer<String> report;
    private final boolean hasDatabase;
    private final Map<String, Integer> bodyRefs = new HashMap<>();
    private final Map<Bytes, String> holders = new HashMap<>();
    private final Map<Integer, DestinationName> substitutes = new HashMap<>();
    private long lastSequence;

    private Repair(View source, Journal target, Consumer<String> report) {
        this.source = source;
        this.target = target;
        this.report = report;
        this.hasDatabase = source.count(Table.DATABASE.all()) > 0;
    }

    /** Tells {@code report} of each loss, in a line of text. */
    public static Result run(Path from, Path to, Consumer<String> report) {
        return run(new RealDisk(), from, to, report);
    }

    static Result run(Disk disk, Path from, Path to, Consumer<String> report) {
        AtomicLong losses = new AtomicLong();
        Consumer<String> counting = loss -> {
            losses.incrementAndGet();
            report.accept(Text.printable(loss));
        };
        try {
            checkFolders(disk, from, to);
            Files.createDirectories(to);
            try (Salvage salvage = new Salvage(disk, from, to.resolve("repair-index"), Table::aliasesOf, counting);
                    Journal target = Journal.open(
                            disk, new JournalOptions(to, 32 << 20, true, 16 << 20, null), Table::aliasesOf)) {
                View source = salvage.read();
                new Repair(source, target, counting).copy(losses.get() > 0);
                return target.read(view ->
                        new Result(view.count(Table.MESSAGE.all()), view.count(Table.BRANCH.all()), losses.get()));
            }
        } catch (Disk.LockedException e) {
            throw new StoreException(
                    StoreException.Kind.NOT_MASTER,
                    "The journal in %s is in use. Stop its nodes first.".formatted(from));
        } catch (IOException e) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "The repair failed, and %s is not complete: %s".formatted(to, e),
                    e);
        }
    }

    private static void checkFolders(Disk disk, Path from, Path to) throws IOException {
        if (!Files.isDirectory(from) || !Salvage.hasSegments(disk, from)) {
            throw new SettingException(from + " holds no journal.");
        }
        if (Files.exists(to) && !(Files.isDirectory(to) && disk.list(to).isEmpty())) {
            throw new SettingException(to + " must be a new or an empty folder.");
        }
    }

    private void copy(boolean hadGaps) {
        PLAIN.forEach(table -> forEach(table, this::copy));
        forEach(Table.MESSAGE, this::copyMessage);
        forEach(Table.BRANCH, this::copyBranch);
        forEach(Table.INBOX, this::copyInboxEntry);
        forEach(Table.STATE, (draft, entry) -> copyState(draft, entry.key()));
        forEach(Table.CHUNK, this::copyChunk);
        target.commit(draft -> {
            holders.keySet().forEach(key -> copyState(draft, key));
            bodyRefs.keySet().stream()
                    .filter(id -> source.count(BodyRows.chunksOf(id)) > 0)
                    .forEach(id -> draft.put(
                            Table.BODY.key(id), new BodyRows.Note(requireNonNull(bodyRefs.get(id)), 0).encode()));
            Lease last = Fence.read(source);
            long sequence = Math.max(last.lastSequence(), lastSequence);
            Fence.set(draft, new Lease(last.epoch(), last.token(), last.lastBatch(), sequence));
            if (hadGaps) {
                // A gap may have held acknowledgements, so any message may have been delivered before.
                Destinations destinations = new Destinations(draft);
                Destinations.all(draft.before())
                        .values()
                        .forEach(name -> destinations.move(new Change.Horizon(name, Long.MAX_VALUE)));
            }
            return true;
        });
    }

    private void forEach(Table table, BiConsumer<Draft, Entry> action) {
        for (Range left = table.all(); ; ) {
            List<Entry> entries = source.scan(left, ENTRIES_AT_ONCE);
            if (entries.isEmpty()) {
                return;
            }
            target.editLazily(draft -> entries.forEach(entry -> action.accept(draft, entry)));
            left = left.after(entries.get(entries.size() - 1).key());
        }
    }

    /** Returns false if the entry's content is damaged. */
    private boolean copy(Draft draft, Entry entry) {
        try {
            draft.put(entry.key(), entry.note(), Fields.readRest(source.content(entry)));
            if (Table.HORIZON.owns(entry.key()) || Table.GONE.owns(entry.key())) {
                ensureDestination(draft, MessageRows.destinationIn(entry.key()));
            }
            return true;
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            return false;
        }
    }

    private DestinationName ensureDestination(Draft draft, int number) {
        return Destinations.named(source, number).orElseGet(() -> {
            DestinationName substitute = substitutes.computeIfAbsent(
                    number, unused -> nameInBranches(number).orElse(DestinationName.queue("recovered." + number)));
            if (Destinations.restore(draft, substitute, number)) {
                report.accept("The name of a destination is lost. Its messages are now in " + substitute);
            }
            return substitute;
        });
    }

    /** A Branch names its messages by destination name, so a lost name must be restored from the Branch. */
    private Optional<DestinationName> nameInBranches(int number) {
        Stream<Branch> decided = source.scan(Table.INBOX.all(), View.ALL).stream()
                .flatMap(entry -> JournalInbox.row(source, entry).entry() instanceof InboxEntry.Decision decision
                        ? Stream.of(decision.branch())
                        : Stream.empty());
        return Stream.concat(
                        BranchRows.list(source).stream().flatMap(summary -> readable(summary.id()).stream()), decided)
                .flatMap(branch -> branch.consumed().stream())
                .map(Branch.Consumed::ref)
                .filter(ref -> Destinations.find(source, ref.destination()).isEmpty()
                        && source.get(MessageRows.keyOf(number, ref.lane(), ref.sequence())) != null)
                .map(MessageRef::destination)
                .findFirst();
    }

    private Optional<Branch> readable(BranchId id) {
        try {
            return BranchRows.find(source, id);
        } catch (StoreException reportedWhenItIsCopied) {
            return Optional.empty();
        }
    }

    private void copyMessage(Draft draft, Entry entry) {
        MessageRows.Note note = MessageRows.Note.decode(entry.note());
        DestinationName destination = ensureDestination(draft, MessageRows.destinationIn(entry.key()));
        lastSequence = Math.max(lastSequence, MessageRows.sequenceIn(entry.key()));
        if (!isWhole(note.bodyId(), note.bodyLength()) || !copy(draft, entry)) {
            report.accept("Message %s of %s is lost: %s".formatted(note.messageId(), destination, entry.location()));
        } else if (!note.bodyId().isEmpty()) {
            bodyRefs.merge(note.bodyId(), 1, Integer::sum);
        }
    }

    private boolean isWhole(String bodyId, int length) {
        List<Entry> chunks = bodyId.isEmpty() ? List.of() : source.scan(BodyRows.chunksOf(bodyId), View.ALL);
        if (bodyId.isEmpty() || (hasDatabase && chunks.isEmpty())) {
            return true;
        }
        try {
            return chunks.stream()
                            .mapToLong(chunk -> source.content(chunk).remaining())
                            .sum()
                    == length;
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            return false;
        }
    }

    private void copyBranch(Draft draft, Entry entry) {
        BranchId id = BranchRows.summary(entry.key(), entry.note()).id();
        if (!copy(draft, entry)) {
            report.accept("Branch %s is lost with what it sent, and what it received is free again: %s"
                    .formatted(id, entry.location()));
            return;
        }
        Branch branch = BranchRows.find(source, id).orElseThrow();
        if (branch.state() == Branch.State.PREPARED) {
            Branch held = keep(draft, branch);
            if (!held.equals(branch)) {
                draft.delete(entry.key());
                BranchRows.insert(draft, held);
            }
        }
    }

    /** Returns the Branch without the messages that are lost, which would keep it from being settled. */
    private Branch keep(Draft draft, Branch branch) {
        String holder = branch.id().toString();
        List<Branch.Consumed> held = new ArrayList<>();
        for (Branch.Consumed consumed : branch.consumed()) {
            MessageRef ref = consumed.ref();
            Destinations.find(draft.before(), ref.destination())
                    .map(number -> MessageRows.keyOf(number, ref.lane(), ref.sequence()))
                    .filter(key -> hasDatabase || draft.before().get(key) != null)
                    .filter(key -> holders.putIfAbsent(Table.STATE.keyLike(key), holder) == null)
                    .ifPresent(key -> held.add(consumed));
        }
        return branch.with(keep(branch.adds()), held).in(Branch.State.PREPARED);
    }

    private List<Change.Add> keep(List<Change.Add> adds) {
        List<Change.Add> whole = new ArrayList<>();
        for (Change.Add add : adds) {
            String bodyId = requireNonNullElse(add.envelope().stagedBodyId(), "");
            if (!isWhole(bodyId, add.envelope().body().length())) {
                report.accept("Message %s for %s is lost with its body"
                        .formatted(add.envelope().messageId(), add.destination()));
                continue;
            }
            whole.add(add);
            if (!bodyId.isEmpty()) {
                bodyRefs.merge(bodyId, 1, Integer::sum);
            }
        }
        return whole;
    }

    private void copyInboxEntry(Draft draft, Entry entry) {
        if (!copy(draft, entry)) {
            report.accept("A send or a decision that waited in the inbox is lost: " + entry.location());
            return;
        }
        InboxEntry waiting = JournalInbox.row(source, entry).entry();
        if (waiting instanceof InboxEntry.Decision decision) {
            keep(draft, decision.branch());
        } else {
            keep(waiting.carried());
        }
    }

    /** A message is held if and only if a Branch that was saved says so. */
    private void copyState(Draft draft, Bytes key) {
        Entry stored = source.get(key);
        State state = new State(
                State.decode(stored == null ? null : stored.note()).deliveryCount(), holders.getOrDefault(key, ""));
        if (hasDatabase || draft.note(Table.MESSAGE.keyLike(key)) != null) {
            ensureDestination(draft, MessageRows.destinationIn(key));
            draft.put(key, state.encode());
        }
    }

    private void copyChunk(Draft draft, Entry entry) {
        if (bodyRefs.containsKey(Fields.readText(Table.fieldsOf(entry.key())))) {
            copy(draft, entry);
        }
    }
}
