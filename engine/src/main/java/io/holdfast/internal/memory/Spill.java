package io.holdfast.internal.memory;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Background;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The non-persistent messages of one epoch that found memory full. They wait in a journal of their own, which is never
 * synced and is deleted with the epoch. If the journal fails, the messages are dropped, as a crash would drop them.
 * Only the node's own threads touch the files, since an interrupt would close a file.
 */
public final class Spill {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final String BODY_PREFIX = "spilled-";
    private static final Duration FOR_EVER = Duration.ofDays(36_500);
    private static final int BODIES_AT_ONCE = 16;
    private static final int ROWS_AT_ONCE = 256;

    /** The journal while it exists. */
    private record Open(Path folder, Store store, Lease lease) {}

    private final SpillFolders folders;
    private final Map<DestinationName, Long> rowsByDestination = new ConcurrentHashMap<>();
    private final Set<DestinationName> deleted = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Open open;
    private volatile long rows;
    private long lastBatch;

    private boolean failing;

    Spill(SpillFolders folders) {
        this.folders = folders;
    }

    public static boolean owns(Body body) {
        return body instanceof Body.Staged staged && staged.id().startsWith(BODY_PREFIX);
    }

    /** Returns false if memory must keep the message after all. */
    synchronized boolean add(StoredMessage row) {
        try {

            Open files = open == null ? begin() : open;
            Envelope envelope = row.envelope();
            // A page of rows must stay small.
            if (envelope.body() instanceof Body.Inline inline && inline.length() > Body.MAX_INLINE_BYTES) {
                envelope = envelope.withBody(files.store().stage(inline.bytes(), Duration.ofMinutes(1)));
            }
            write(files, row.destination(), Change.of(List.of(Change.Add.as(row).with(envelope)), List.of()), 1);
            failing = false;
            return true;
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.FULL) {
                drop(e);
            }
            return false;
        }
    }

    private Open begin() {
        Path folder = folders.create();
        Store store = SpillFolders.storeIn(folder);
        try {
            store.open();
            LeaseRow row = store.leaseRow();
            Optional<Lease> lease = row.claim(row.read(), new Holder("spill", "", ""), "spill", FOR_EVER);
            Open files = new Open(folder, store, lease.orElseThrow());
            lastBatch = 0;
            open = files;

            return files;
        } catch (StoreException e) {
            store.close();
            folders.delete(folder);
            throw e;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The callers hold the lock.
    private void write(Open files, DestinationName destination, Change change, long gain) {
        files.store().write(files.lease(), new Batch(lastBatch + 1, 0, change));
        lastBatch++;
        rows += gain;
        rowsByDestination.merge(destination, gain, (count, more) -> count + more == 0 ? null : count + more);
    }

    boolean holds(DestinationName destination) {
        return rowsByDestination.containsKey(destination);
    }

    Map<DestinationName, Long> depths() {
        return Map.copyOf(rowsByDestination);
    }

    void count(MessageRef ref, int count) {
        change(ref, own -> Change.counting(List.of(new Change.Count(own, count))), 0);
    }

    void remove(MessageRef ref) {
        change(ref, own -> Change.of(List.of(), List.of(own)), -1);
    }

    /** The row is looked up, since only the row knows whether its body was staged. */
    private synchronized void change(MessageRef ref, Function<MessageRef, Change> change, int gain) {
        Open files = open;
        try {
            if (files != null && rows > 0) {
                for (StoredMessage row :
                        files.store().page(ref.destination(), ref.lane(), ref.sequence() - 1, ref.sequence(), 1)) {
                    write(files, ref.destination(), change.apply(row.ref()), gain);
                }
            }
        } catch (StoreException e) {
            drop(e);
        }
    }

    /** For a destination whose name will not be used again. {@link #upkeep} deletes its messages. */
    void drop(DestinationName destination) {
        if (rows > 0) {
            deleted.add(destination);
        }
    }

    /** Deletes up to a page of each lane of one dropped destination. Returns false if no destination waits. */
    private synchronized boolean purgeDeleted(Open files) {
        DestinationName destination = deleted.stream().findFirst().orElse(null);
        if (destination == null || !files.equals(open)) {
            return false;
        }
        deleted.remove(destination);
        try {
            for (int lane = Envelope.LOWEST_LANE; lane <= Envelope.MAX_PRIORITY; lane++) {
                List<MessageRef> page = files.store().page(destination, lane, 0, Long.MAX_VALUE, ROWS_AT_ONCE).stream()
                        .map(StoredMessage::ref)
                        .toList();
                if (!page.isEmpty()) {
                    write(files, destination, Change.of(List.of(), page), -page.size());
                    deleted.add(destination);
                }
            }
        } catch (StoreException e) {
            drop(e);
        }
        return true;
    }

    private void drop(StoreException cause) {
        LOG.log(
                failing ? Level.DEBUG : Level.ERROR,
                "The temporary files have failed, and the %s messages in them, which were not persistent, are dropped. %s"
                        .formatted(rows, cause.getMessage()));
        failing = true;
        delete();
    }

    List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int limit) {
        Open files = open;
        return files == null || !holds(destination)
                ? List.of()
                : files.store().page(destination, lane, after, last, limit).stream()
                        .map(Spill::nonPersistent)
                        .toList();
    }

    private static StoredMessage nonPersistent(StoredMessage row) {
        Envelope stored = row.envelope();
        Body body = stored.body() instanceof Body.Staged staged
                ? new Body.Staged(BODY_PREFIX + staged.id(), staged.length())
                : stored.body();
        return new StoredMessage(
                row.destination(), row.sequence(), stored.nonPersistent(body), row.deliveryCount(), false);
    }

    List<Timer> timers(Timer after, int limit) {
        Open files = open;
        return files == null || rows == 0 ? List.of() : files.store().timers(after, limit);
    }

    Bytes read(Body.Staged body) {
        Open files = open;
        if (files == null) {
            throw StoreException.damaged("The temporary file of a body has gone");
        }
        return files.store().read(new Body.Staged(body.id().substring(BODY_PREFIX.length()), body.length()));
    }

    long bytesHeld() {
        Open files = open;
        try {
            return files == null || rows == 0 ? 0 : files.store().bytesHeld();
        } catch (StoreException closedMeanwhile) {
            return 0;
        }
    }

    /** Returns whether there is more to do. */
    boolean upkeep() {
        Open files = open;
        try {
            boolean purged = files != null && purgeDeleted(files);
            return files != null
                    && (files.store().sweep(BODIES_AT_ONCE) == BODIES_AT_ONCE
                            || files.store().upkeep()
                            || purged);
        } catch (StoreException e) {
            Background.report("The upkeep of the temporary files", e);
            return false;
        }
    }

    synchronized void delete() {
        Open files = open;
        open = null;
        rows = 0;
        deleted.clear();
        rowsByDestination.clear();
        if (files != null) {
            files.store().close();
            folders.delete(files.folder());
        }
    }
}
