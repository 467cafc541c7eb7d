package io.holdfast.internal.journal;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.journal.MessageRows.State;
import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.Entry;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads a journal in front of a database. Such a journal holds only what the database does not have yet. */
final class JournaledReads {
    /** What a checkpoint copies and then deletes. Branches, their holds on messages, and horizons stay. */
    private static final List<Table> COPIED = List.of(Table.MESSAGE, Table.GONE, Table.DEDUP, Table.BODY, Table.CHUNK);

    private JournaledReads() {}

    static Bytes noteOfGone(MessageRef ref) {
        return new Fields()
                .int64(ref.timerAt())
                .text(requireNonNullElse(ref.stagedBodyId(), ""))
                .bytes();
    }

    private static MessageRef goneRef(View view, Entry entry) {
        Position at = MessageRows.positionOf(view, entry.key());
        ByteBuffer in = Fields.reading(entry.note());
        long timerAt = in.getLong();
        String bodyId = Fields.readText(in);
        return new MessageRef(
                at.destination(), at.lane(), at.sequence(), bodyId.isEmpty() ? null : bodyId, timerAt, true);
    }

    private static Optional<Bytes> keyOf(View view, Position at) {
        return Destinations.find(view, at.destination())
                .map(number -> MessageRows.keyOf(number, at.lane(), at.sequence()));
    }

    static boolean isGone(View view, Position at) {
        return keyOf(view, at).map(key -> view.get(Table.GONE.keyLike(key))).isPresent();
    }

    /** Returns a row of the database with the count and the hold that the journal has for it. */
    static StoredMessage updated(View view, StoredMessage row) {
        return keyOf(view, row.position())
                .map(key -> MessageRows.withState(view, key, row))
                .orElse(row);
    }

    static long rows(View view) {
        return view.count(Table.MESSAGE.all()) + view.count(Table.GONE.all()) + view.count(Table.DEDUP.all());
    }

    static boolean isEmpty(View view) {
        long kept = view.count(Table.STATE.all()) + view.count(Table.BRANCH.all()) + view.count(Table.HORIZON.all());
        return rows(view) + kept == 0;
    }

    /** Returns the one Change that brings the database's messages up to date. */
    static Change netChange(View view, long now) {
        List<Change.Add> adds = new ArrayList<>();
        Map<String, Body> shared = new HashMap<>();
        for (Entry entry : view.scan(Table.MESSAGE.all(), View.ALL)) {
            StoredMessage row = MessageRows.read(
                    view, entry, MessageRows.positionOf(view, entry.key()).destination());
            Envelope envelope = row.envelope();
            if (envelope.body() instanceof Body.Staged body && BodyRows.has(view, body.id())) {
                envelope = envelope.with(
                        envelope.headers(), shared.computeIfAbsent(body.id(), id -> sharedBody(view, body)));
            }
            adds.add(Change.Add.as(row).with(envelope));
        }
        List<Change.Count> counts = new ArrayList<>();
        for (Entry entry : view.scan(Table.STATE.all(), View.ALL)) {
            int count = State.decode(entry.note()).deliveryCount();
            if (count >= 0 && view.get(Table.MESSAGE.keyLike(entry.key())) == null) {
                Position at = MessageRows.positionOf(view, entry.key());
                counts.add(new Change.Count(
                        new MessageRef(at.destination(), at.lane(), at.sequence(), null, 0, true), count));
            }
        }
        List<MessageRef> removes = view.scan(Table.GONE.all(), View.ALL).stream()
                .map(entry -> goneRef(view, entry))
                .toList();
        return Change.merge(List.of(
                Change.of(adds, removes),
                Change.counting(counts),
                Change.NONE.withDedupKeys(DedupRows.page(view, "", View.ALL, now))));
    }

    /** A damaged body is copied as no bytes, so that the master sets its message aside as unreadable. */
    private static Body sharedBody(View view, Body.Staged body) {
        try {
            return new Body.Shared(body.id(), BodyRows.readShared(view, body));
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            System.getLogger("io.holdfast.journal").log(Level.ERROR, e.getMessage());
            return new Body.Inline(Bytes.EMPTY);
        }
    }

    /** Called once the database has the {@link #netChange}. */
    static void dropCopied(Draft draft) {
        COPIED.forEach(table -> draft.deleteAll(table.all()));
        for (Entry entry : draft.before().scan(Table.STATE.all(), View.ALL)) {
            State state = State.decode(entry.note());
            if (!state.isHeld()) {
                draft.delete(entry.key());
            } else if (state.deliveryCount() >= 0) {
                draft.put(entry.key(), new State(-1, state.holder()).encode());
            }
        }
    }

    /** Called once the database has these Branches. */
    static void dropBranches(Draft draft, Set<String> xids) {
        xids.forEach(xid -> draft.delete(Table.BRANCH.key(xid)));
        for (Entry entry : draft.before().scan(Table.STATE.all(), View.ALL)) {
            if (xids.contains(State.decode(entry.note()).holder())) {
                draft.delete(entry.key());
            }
        }
    }
}
