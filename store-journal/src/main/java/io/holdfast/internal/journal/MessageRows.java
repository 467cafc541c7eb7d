package io.holdfast.internal.journal;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.Entry;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.Range;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stored form of messages, and the ways to read them. */
final class MessageRows {
    private static final System.Logger LOG = System.getLogger("io.holdfast.journal");
    /** No format of headers starts with this. */
    private static final int UNREADABLE = 0xff;

    /** What the index keeps of a message: enough to find it, and to remove it even if its content is damaged. */
    record Note(long dueAt, long expiresAt, String messageId, String bodyId, int bodyLength) {
        static Note of(Envelope envelope) {
            return new Note(
                    envelope.dueAt(),
                    envelope.expiresAt(),
                    envelope.messageId(),
                    requireNonNullElse(envelope.stagedBodyId(), ""),
                    envelope.body().length());
        }

        static Note decode(Bytes note) {
            ByteBuffer in = Fields.reading(note);
            return new Note(in.getLong(), in.getLong(), Fields.readText(in), Fields.readText(in), in.getInt());
        }

        Bytes encode() {
            return new Fields()
                    .int64(dueAt)
                    .int64(expiresAt)
                    .text(messageId)
                    .text(bodyId)
                    .int32(bodyLength)
                    .bytes();
        }
    }

    /**
     * What has happened to a message since it was added.
     *
     * @param deliveryCount negative if the message's own still holds
     * @param holder the Xid of a Branch, or empty
     */
    record State(int deliveryCount, String holder) {
        static final State NONE = new State(-1, "");

        static State decode(@Nullable Bytes note) {
            if (note == null) {
                return NONE;
            }
            ByteBuffer in = Fields.reading(note);
            return new State(in.getInt(), Fields.readText(in));
        }

        Bytes encode() {
            return new Fields().int32(deliveryCount).text(holder).bytes();
        }

        boolean isHeld() {
            return !holder.isEmpty();
        }
    }

    private MessageRows() {}

    static Bytes keyOf(int destination, int lane, long sequence) {
        return laneOf(destination, lane).int64(sequence).bytes();
    }

    private static Fields laneOf(int destination, int lane) {
        return Table.MESSAGE.key().int32(destination).int8(lane - Envelope.LOWEST_LANE);
    }

    static int destinationIn(Bytes key) {
        return Table.fieldsOf(key).getInt();
    }

    static long sequenceIn(Bytes key) {
        return Fields.reading(key).getLong(key.length() - Long.BYTES);
    }

    static Position positionOf(Bytes key, DestinationName destination) {
        return new Position(destination, key.array()[1 + Integer.BYTES] + Envelope.LOWEST_LANE, sequenceIn(key));
    }

    static Position positionOf(View view, Bytes key) {
        return positionOf(key, Destinations.named(view, destinationIn(key)).orElseThrow());
    }

    static List<Bytes> aliasesOf(Bytes key, Bytes stored) {
        Note note = Note.decode(stored);
        Bytes byId = idPrefix(note.messageId()).int64(sequenceIn(key)).bytes();
        long timerAt = Envelope.timerAt(note.dueAt(), note.expiresAt());
        return timerAt == 0 ? List.of(byId) : List.of(byId, timerKey(timerAt, sequenceIn(key)));
    }

    private static Fields idPrefix(String messageId) {
        return Table.MESSAGE_BY_ID.key().text(messageId);
    }

    private static Bytes timerKey(long at, long sequence) {
        return Table.MESSAGE_BY_TIME.key().int64(at).int64(sequence).bytes();
    }

    static void put(Draft draft, Bytes key, StoredMessage message) {
        Envelope envelope = message.envelope();
        Bytes fields = new Fields()
                .int64(envelope.sentAt())
                .int32(message.deliveryCount())
                .text(requireNonNullElse(envelope.groupKey(), ""))
                .int32(envelope.headers().length())
                .bytes();
        Bytes body = envelope.body() instanceof Body.Inline inline ? inline.bytes() : Bytes.EMPTY;
        draft.put(key, Note.of(envelope).encode(), fields, envelope.headers(), body);
    }

    static List<StoredMessage> page(
            View view, DestinationName destination, int lane, long after, long last, int limit) {
        return Destinations.find(view, destination)
                .map(number -> laneOf(number, lane)
                        .range()
                        .after(keyOf(number, lane, after))
                        .through(keyOf(number, lane, last)))
                .map(range -> view.scan(range, limit).stream()
                        .map(entry -> read(view, entry, destination))
                        .toList())
                .orElse(List.of());
    }

    static boolean isEmpty(View view, DestinationName destination) {
        return Destinations.find(view, destination)
                .map(number -> view.count(Table.MESSAGE.key().int32(number).range()) == 0)
                .orElse(true);
    }

    /** A damaged message has its raw record as headers, so that the master sets it aside and nothing is dropped. */
    static StoredMessage read(View view, Entry entry, DestinationName destination) {
        Note note = Note.decode(entry.note());
        Position at = positionOf(entry.key(), destination);
        int priority = at.lane() < 0 ? at.lane() - Envelope.LOWEST_LANE : at.lane();
        long sentAt = 0;
        int deliveryCount = 0;
        String group = "";
        Bytes headers;
        Bytes inline = Bytes.EMPTY;
        try {
            ByteBuffer in = view.content(entry);
            sentAt = in.getLong();
            deliveryCount = in.getInt();
            group = Fields.readText(in);
            headers = Fields.read(in, in.getInt());
            inline = Fields.readRest(in);
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            LOG.log(
                    Level.ERROR,
                    Text.printable("Message %s of %s does not match its checksum: %s"
                            .formatted(note.messageId(), destination, entry.location())));
            headers = new Fields().int8(UNREADABLE).raw(view.rawRecord(entry)).bytes();
        }
        Body body =
                note.bodyId().isEmpty() ? new Body.Inline(inline) : new Body.Staged(note.bodyId(), note.bodyLength());
        String groupKey = group.isEmpty() ? null : group;
        Envelope envelope = new Envelope(
                note.messageId(), priority, sentAt, note.dueAt(), note.expiresAt(), groupKey, headers, body);
        return withState(
                view, entry.key(), new StoredMessage(destination, at.sequence(), envelope, deliveryCount, false));
    }

    static StoredMessage withState(View view, Bytes key, StoredMessage row) {
        Entry found = view.get(Table.STATE.keyLike(key));
        if (found == null) {
            return row;
        }
        State state = State.decode(found.note());
        int count = state.deliveryCount() < 0 ? row.deliveryCount() : state.deliveryCount();
        boolean held = row.held() || state.isHeld();
        return new StoredMessage(row.destination(), row.sequence(), row.envelope(), count, held);
    }

    static List<Position> locate(View view, String messageId) {
        return view.scanAliases(idPrefix(messageId).range(), View.ALL).stream()
                .map(alias -> positionOf(view, alias.key()))
                .toList();
    }

    static List<Timer> timers(View view, Timer after, int limit) {
        Bytes from = timerKey(after.at(), after.message().sequence());
        return view.scanAliases(Table.MESSAGE_BY_TIME.all().after(from), limit).stream()
                .map(alias -> new Timer(Table.fieldsOf(alias.alias()).getLong(), positionOf(view, alias.key())))
                .toList();
    }

    static List<LaneDepth> lanes(View view) {
        List<LaneDepth> lanes = new ArrayList<>();
        Destinations.all(view).forEach((number, name) -> {
            Map<Integer, Long> held = view.scan(Table.STATE.key().int32(number).range(), View.ALL).stream()
                    .filter(entry -> State.decode(entry.note()).isHeld())
                    .collect(Collectors.groupingBy(
                            entry -> positionOf(entry.key(), name).lane(), Collectors.counting()));
            for (int lane = Envelope.LOWEST_LANE; lane <= Envelope.MAX_PRIORITY; lane++) {
                Range keys = laneOf(number, lane).range();
                List<Entry> first = view.scan(keys, 1);
                if (!first.isEmpty() || held.containsKey(lane)) {
                    long oldest = first.isEmpty() ? 0 : sentAt(view, first.get(0));
                    lanes.add(new LaneDepth(name, lane, view.count(keys), held.getOrDefault(lane, 0L), oldest));
                }
            }
        });
        return lanes;
    }

    /** Returns 0 for a damaged message. {@link #read} reports the damage. */
    private static long sentAt(View view, Entry entry) {
        try {
            return view.content(entry).getLong();
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            return 0;
        }
    }
}
