package io.holdfast.internal.log;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.RandomAccessStore;
import org.jspecify.annotations.Nullable;

/** Two sorted maps in one file, which changes only at a checkpoint. Whatever goes wrong is an {@link IndexFailure}. */
final class Index implements Closeable {
    static final String FILE_NAME = "index";

    private static final Bytes CHECKPOINT = Bytes.utf8("checkpoint");
    private static final int LEAST_FILL_PERCENT = 50;
    private static final int REWRITE_BYTES = 1 << 20;
    private static final long SMALL_FILE_BYTES = 1 << 20;

    /** One of the maps. */
    static final class Tree {
        private final MVMap<Bytes, Bytes> map;

        private Tree(MVStore store, String name) {
            this.map = store.openMap(
                    name,
                    new MVMap.Builder<Bytes, Bytes>().keyType(CheckedBytes.TYPE).valueType(CheckedBytes.TYPE));
        }

        @Nullable
        Bytes get(Bytes key) {
            try {
                return map.get(key);
            } catch (RuntimeException | AssertionError e) {
                throw failure(e);
            }
        }

        /** Removes the key if the value is null. Returns the old value. */
        @Nullable
        Bytes set(Bytes key, @Nullable Bytes value) {
            try {
                return value == null ? map.remove(key) : map.put(key, value);
            } catch (RuntimeException | AssertionError e) {
                throw failure(e);
            }
        }

        <T> List<T> scan(Range keys, int limit, BiFunction<Bytes, Bytes, T> reader) {
            return guarded(() -> {
                List<T> found = new ArrayList<>();
                Cursor<Bytes, Bytes> cursor = map.cursor(keys.from());
                while (found.size() < limit
                        && cursor.hasNext()
                        && CheckedBytes.TYPE.compare(cursor.next(), keys.to()) < 0) {
                    found.add(reader.apply(cursor.getKey(), cursor.getValue()));
                }
                return found;
            });
        }

        Optional<Bytes> lastKey(Range keys) {
            return guarded(() -> Optional.ofNullable(map.lowerKey(keys.to()))
                    .filter(key -> CheckedBytes.TYPE.compare(key, keys.from()) >= 0));
        }

        long count(Range keys) {
            return guarded(() -> rank(keys.to()) - rank(keys.from()));
        }

        private long rank(Bytes key) {
            long index = map.getKeyIndex(key);
            return index < 0 ? -index - 1 : index;
        }
    }

    private final IndexFile file;
    private final MVStore store;
    private final Tree entries;
    private final Tree aliases;
    private final Tree meta;

    private Index(IndexFile file, MVStore store) {
        this.file = file;
        this.store = store;
        this.entries = new Tree(store, "entries");
        this.aliases = new Tree(store, "aliases");
        this.meta = new Tree(store, "meta");
    }

    /** Locks the index file too, which keeps other processes out even if the folder's lock file has been deleted. */
    static Index open(Disk disk, Path file, long cacheBytes) {
        return open(false, disk, file, cacheBytes);
    }

    static Index openToRead(Disk disk, Path file) {
        return open(true, disk, file, 1 << 20);
    }

    private static Index open(boolean readOnly, Disk disk, Path path, long cacheBytes) {
        IndexFile file = new IndexFile(disk.nameForIndex(path), cacheBytes);
        boolean opened = false;
        try {
            MVStore store = new MVStore.Builder()
                    .adoptFileStore(file.open(readOnly))
                    .autoCommitDisabled()
                    .autoCommitBufferSize(0)
                    .open();
            // Each version is synced before the next is written, so an old one's room is soon free.
            store.setRetentionTime(0);
            store.setVersionsToKeep(2);
            Index index = new Index(file, store);
            opened = true;
            return index;
        } catch (RuntimeException | AssertionError e) {
            if (e instanceof MVStoreException known && known.getErrorCode() == DataUtils.ERROR_FILE_LOCKED) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE, "Another process still has " + path + " open", e);
            }
            throw failure(e);
        } finally {
            if (!opened) {
                file.close();
            }
        }
    }

    Tree entries() {
        return entries;
    }

    Tree aliases() {
        return aliases;
    }

    /** Returns what the last checkpoint saved, if there has been one. */
    Optional<ByteBuffer> saved() {
        Bytes saved = meta.get(CHECKPOINT);
        ByteBuffer in = Fields.reading(saved == null ? Bytes.wrap(new byte[2 * Long.BYTES]) : saved);
        if (in.getLong() != entries.map.sizeAsLong() || in.getLong() != aliases.map.sizeAsLong()) {
            throw new IndexFailure("It does not have as many keys as its checkpoint says", null);
        }
        return saved == null ? Optional.empty() : Optional.of(in);
    }

    long unsavedBytes() {
        return store.getUnsavedMemory();
    }

    /** Writes the maps as they are, with that state. {@link #sync} must come before the next call. */
    void save(Bytes state) {
        Fields sizes = new Fields().int64(entries.map.sizeAsLong()).int64(aliases.map.sizeAsLong());
        meta.set(CHECKPOINT, sizes.raw(state).bytes());
        guarded(store::commit);
    }

    /** Makes the next save rewrite a bounded amount of the live pages in sparse parts of the file. */
    void gather(long mostBytes) {
        guarded(() -> store.compact(LEAST_FILL_PERCENT, (int) Math.min(mostBytes, REWRITE_BYTES)));
    }

    void sync() {
        guarded(() -> {
            store.sync();
            return true;
        });
    }

    private long fileBytes() {
        return guarded(() -> store.getFileStore().size());
    }

    /** Says whether most of the file is unused. */
    boolean isBloated() {
        return fileBytes() > SMALL_FILE_BYTES
                && guarded(() ->
                        store.getFillRate() * store.getFileStore().getChunksFillRate() < 100 * LEAST_FILL_PERCENT / 2);
    }

    /** Moves a bounded part of the file towards its start. For straight after a checkpoint. */
    void shrink(long mostBytes) {
        guarded(() -> {
            ((RandomAccessStore) store.getFileStore())
                    .compactMoveChunks(100, Math.min(mostBytes, 8L * REWRITE_BYTES), store);
            store.sync();
            return true;
        });
    }

    private static <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | AssertionError e) {
            throw failure(e);
        }
    }

    private static IndexFailure failure(Throwable cause) {
        return new IndexFailure(String.valueOf(cause.getMessage()), cause);
    }

    /** Drops what came after the last checkpoint. */
    @Override
    public void close() {
        try {
            store.closeImmediately();
        } finally {
            file.close();
        }
    }
}
