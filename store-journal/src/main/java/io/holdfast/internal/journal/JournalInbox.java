package io.holdfast.internal.journal;

import io.holdfast.internal.log.Entry;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.Range;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.BodyReferences;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxEntryCodec;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Inbox;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** The inbox of the process that has the journal: for an operator's decisions, and for a node between two epochs. */
record JournalInbox(Supplier<Journal> journal) implements Inbox {
    private static final int PAGE_ROWS = 500;
    private static final long PAGE_BYTES = 2 << 20;

    static Bytes keyOf(String writer, long number) {
        return prefixOf(writer).int64(number).bytes();
    }

    /** Ended by a zero, so that writers sort by name. */
    private static Fields prefixOf(String writer) {
        return Table.INBOX.key().raw(Bytes.utf8(writer)).int8(0);
    }

    private static End endIn(Bytes key) {
        int numberAt = key.length() - Long.BYTES;
        return new End(
                new String(key.array(), 1, numberAt - 2, StandardCharsets.UTF_8),
                Fields.reading(key).getLong(numberAt));
    }

    @Override
    public void post(String writer, InboxBatch batch) {
        InboxChange change = batch.change();
        journal.get().commit(draft -> {
            if (Table.numberIn(draft.note(Table.WRITER.key(writer))) != batch.number() - 1) {
                throw new StoreException(
                        StoreException.Kind.NOT_MASTER, "The journal's inbox has no record of this node's last write");
            }
            draft.put(Table.WRITER.key(writer), Table.note(batch.number()));
            change.prepares().forEach(branch -> BranchRows.insert(draft, branch));
            long number = batch.previousRow();
            for (InboxEntry entry : change.entries()) {
                if (entry instanceof InboxEntry.Decision decision) {
                    BranchRows.decide(draft, decision);
                }
                draft.put(keyOf(writer, ++number), Bytes.EMPTY, InboxEntryCodec.encode(entry));
            }
            BodyRows.countReferences(draft, BodyReferences.gains(change), false);
            return true;
        });
    }

    @Override
    public void postWithin(Object transaction, String writer, long previousRow, InboxChange change) {
        throw StoreException.rejected(
                "A one-commit send needs a store in the application's database, and this store is a journal");
    }

    /** Asks in a commit, and so waits for any commit under way. */
    @Override
    public OptionalLong lastPosted(String writer) {
        return journal.get().commit(draft -> OptionalLong.of(Table.numberIn(draft.note(Table.WRITER.key(writer)))));
    }

    @Override
    public List<End> ends() {
        return journal.get().read(view -> {
            Map<String, End> last = new LinkedHashMap<>();
            view.scan(Table.INBOX.all(), View.ALL).stream()
                    .map(entry -> endIn(entry.key()))
                    .forEach(end -> last.put(end.writer(), end));
            return List.copyOf(last.values());
        });
    }

    @Override
    public Page read() {
        return read(Table.INBOX.all());
    }

    @Override
    public Page read(End end, long after) {
        return read(prefixOf(end.writer())
                .range()
                .after(keyOf(end.writer(), after))
                .through(keyOf(end.writer(), end.number())));
    }

    private Page read(Range keys) {
        return journal.get().read(view -> {
            List<InboxRow> rows = new ArrayList<>();
            long bytes = 0;
            for (Entry entry : view.scan(keys, PAGE_ROWS)) {
                bytes += entry.size();
                if (bytes > PAGE_BYTES && !rows.isEmpty()) {
                    return new Page(rows, true);
                }
                rows.add(row(view, entry));
            }
            return new Page(rows, rows.size() == PAGE_ROWS);
        });
    }

    static InboxRow row(View view, Entry entry) {
        End at = endIn(entry.key());
        try {
            Bytes content = Fields.readRest(view.content(entry));
            return new InboxRow(at.writer(), at.number(), InboxEntryCodec.decode(content), content);
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            return new InboxRow(
                    at.writer(), at.number(), new InboxEntry.Unreadable(e.getMessage()), view.rawRecord(entry));
        }
    }
}
