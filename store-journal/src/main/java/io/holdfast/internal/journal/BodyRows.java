package io.holdfast.internal.journal;

import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.Entry;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.Range;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.BodyReferences;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Bodies that are kept apart from their messages, in chunks. */
final class BodyRows {
    private static final int CHUNK_BYTES = 512 * 1024;

    /** The references of a body whose last chunk has yet to come. A failed sync may lose the chunks and keep the rest. */
    private static final int INCOMPLETE = -1;

    /** @param keepUntil when it may be swept, if nothing refers to it */
    record Note(int refs, long keepUntil) {
        static Note decode(Bytes note) {
            ByteBuffer in = Fields.reading(note);
            return new Note(in.getInt(), in.getLong());
        }

        Bytes encode() {
            return new Fields().int32(refs).int64(keepUntil).bytes();
        }
    }

    private BodyRows() {}

    static List<Bytes> aliasesOf(Bytes key, Bytes stored) {
        Note note = Note.decode(stored);
        Fields byTime = Table.UNUSED_BODY_BY_TIME.key().int64(note.keepUntil());
        return note.refs() > 0 ? List.of() : List.of(byTime.raw(key).bytes());
    }

    private static Bytes chunkKey(String id, int number) {
        return Table.CHUNK.key().text(id).int32(number).bytes();
    }

    static Range chunksOf(String id) {
        return Table.CHUNK.key().text(id).range();
    }

    /** A commit for each chunk lets other writes pass. The write that refers to the body syncs them all. */
    static Body.Staged stage(Journal journal, Bytes body, long keepUntil) {
        Body.Staged staged = new Body.Staged(UUID.randomUUID().toString(), body.length());
        Bytes bodyKey = Table.BODY.key(staged.id());
        journal.editLazily(draft -> draft.put(bodyKey, new Note(INCOMPLETE, keepUntil).encode()));
        try {
            for (int offset = 0; offset < body.length(); offset += CHUNK_BYTES) {
                Bytes key = chunkKey(staged.id(), offset / CHUNK_BYTES);
                Bytes chunk = Bytes.wrap(
                        Arrays.copyOfRange(body.array(), offset, Math.min(body.length(), offset + CHUNK_BYTES)));
                journal.editLazily(draft -> draft.put(key, Bytes.EMPTY, chunk));
            }
            journal.editLazily(draft -> {
                if (draft.note(bodyKey) != null) {
                    draft.put(bodyKey, new Note(0, keepUntil).encode());
                }
            });
        } catch (StoreException e) {
            if (journal.isOpen()) {
                journal.editLazily(draft -> delete(draft, staged.id()));
            }
            throw e;
        }
        return staged;
    }

    static Bytes read(Journal journal, Body.Staged body) {
        ByteBuffer whole = ByteBuffer.allocate(body.length());
        for (int number = 0; whole.hasRemaining(); number++) {
            Bytes key = chunkKey(body.id(), number);
            journal.read(view -> whole.put(chunk(view, key, body)));
        }
        return Bytes.wrap(whole.array());
    }

    /** Reads a body that fits one chunk. */
    static Bytes readShared(View view, Body.Staged body) {
        return Fields.read(chunk(view, chunkKey(body.id(), 0), body), body.length());
    }

    private static ByteBuffer chunk(View view, Bytes key, Body.Staged body) {
        Entry chunk = view.get(key);
        if (chunk == null) {
            throw StoreException.damaged("Chunks of body " + body.id() + " are missing");
        }
        return view.content(chunk);
    }

    static boolean has(View view, String id) {
        return view.get(Table.BODY.key(id)) != null;
    }

    static void abandon(Draft draft, String id) {
        Bytes found = draft.note(Table.BODY.key(id));
        if (found != null) {
            draft.put(Table.BODY.key(id), new Note(Note.decode(found).refs(), 0).encode());
        }
    }

    static int sweep(Draft draft, long now, int limit) {
        List<View.Alias> unused = draft.before().scanAliases(Table.UNUSED_BODY_BY_TIME.upTo(now), limit);
        unused.forEach(alias -> delete(draft, Table.nameIn(alias.key())));
        return unused.size();
    }

    private static void delete(Draft draft, String id) {
        draft.delete(Table.BODY.key(id));
        draft.deleteAll(chunksOf(id));
    }

    /** @param mayBeElsewhere whether a body that the journal lacks is the database's to count */
    static void countReferences(Draft draft, Change change, boolean mayBeElsewhere) {
        BodyReferences.shared(change).forEach((id, bytes) -> {
            draft.put(Table.BODY.key(id), new Note(0, 0).encode());
            draft.put(chunkKey(id, 0), Bytes.EMPTY, bytes);
        });
        countReferences(draft, BodyReferences.gains(change), mayBeElsewhere);
    }

    static void countReferences(Draft draft, Map<String, Integer> gains, boolean mayBeElsewhere) {
        gains.forEach((id, gain) -> {
            Bytes found = draft.note(Table.BODY.key(id));
            if (found != null && Note.decode(found).refs() == INCOMPLETE) {
                throw StoreException.rejected(
                        "A large body was lost in a failure of the journal's disk, before its message was stored");
            } else if (found != null) {
                int refs = Note.decode(found).refs() + gain;
                if (refs <= 0 && id.startsWith(Body.Shared.ID_PREFIX)) {
                    delete(draft, id);
                } else {
                    draft.put(Table.BODY.key(id), new Note(Math.max(0, refs), 0).encode());
                }
            } else if (gain > 0 && !mayBeElsewhere) {
                throw Body.sweptTooSoon();
            }
        });
    }
}
