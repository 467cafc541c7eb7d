package io.holdfast.internal.log;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ordered keys and values, changed by atomic commits of one sync each. Calls fail with {@link StoreException}. After
 * a write or a sync has failed it is closed for good, and only opening the folder again tells what the disk holds.
 */
public final class Journal implements AutoCloseable {
    public static final int FORMAT_VERSION = 1;

    static final System.Logger LOG = System.getLogger("io.holdfast.journal");

    private static final int CHECKPOINT_SLACK_BYTES = 128 << 10;

    private final JournalOptions options;
    private final Disk.Lock folderLock;
    private final Segments segments;
    private final UUID id;
    private final String failed;
    private final Contents contents;
    private final Appender appender;
    private final Compaction upkeep;

    /** Taken in this order: one checkpoint at a time, one commit at a time, and readers against index changes. */
    private final Lock checkpointing = new ReentrantLock();

    private final Lock writing = new ReentrantLock(true);
    private final SharedLock visible = new SharedLock();

    private final AtomicReference<@Nullable String> closedBecause = new AtomicReference<>();
    private volatile Location durableCheckpoint;
    private boolean indexDamaged;
    private volatile boolean released;
    private volatile boolean lostLock;
    private boolean lockChecked;

    private Journal(JournalOptions options, Disk.Lock folderLock, Segments segments, Recovery.Result recovered) {
        this.options = options;
        this.folderLock = folderLock;
        this.failed = "The journal in " + options.folder() + " has failed, and must be opened again";
        this.segments = segments;
        this.id = recovered.scan().journalId();
        this.contents = recovered.contents();
        this.appender =
                new Appender(segments, options.segmentBytes(), recovered.scan().end());
        this.durableCheckpoint = contents.checkpoint();
        this.upkeep = new Compaction(this, segments, options, recovered.scan().leftovers());
    }

    /** Throws {@link Disk.LockedException} if the folder is in use. */
    public static Journal open(Disk disk, JournalOptions options, View.Aliases aliases) {
        Segments segments = new Segments(disk, options.folder());
        Disk.Lock lock = null;
        Journal journal = null;
        try {
            lock = disk.lock(options.folder());
            journal = new Journal(options, lock, segments, new Recovery(segments, options, aliases).run());
        } catch (IOException | IndexFailure e) {
            Kind kind = e instanceof AccessDeniedException || e instanceof FileAlreadyExistsException
                    ? Kind.MISCONFIGURED
                    : Kind.UNAVAILABLE;
            throw new StoreException(
                    kind,
                    "The journal in %s cannot be opened. It needs a folder that this user may write to. %s"
                            .formatted(options.folder(), e),
                    e);
        } finally {
            if (journal == null && lock != null) {
                try {
                    segments.close();
                } finally {
                    lock.close();
                }
            }
        }
        if (journal.appender.end().segment() == 0) {
            journal.beginLog();
        }
        return journal;
    }

    /** Writes the first segment at once, so that the journal's id never changes. */
    private void beginLog() {
        locked(writing, () -> guarded(Kind.UNAVAILABLE, this::startSegment));
    }

    public UUID id() {
        return id;
    }

    /** Returns false once the folder is free to be opened again. */
    public boolean isOpen() {
        if (closedBecause.get() != null && !released) {
            // A full heap may have cut the release short.
            release();
        }
        return !released;
    }

    /** Closes the Journal, and fails, if its lock file has been deleted or replaced. */
    public void checkLock() {
        checkLock(Kind.UNAVAILABLE);
    }

    private void checkLock(Kind outcome) {
        guarded(outcome, () -> {
            if (!folderLock.isIntact()) {
                throw new IOException("its lock file has been deleted or changed");
            }
            return true;
        });
    }

    /** Says whether the lock file had been deleted or replaced when the Journal closed. */
    public boolean lostItsLock() {
        return lostLock;
    }

    /** See {@link Disk.Lock#announce}. */
    public void announce(String text) {
        guarded(Kind.UNAVAILABLE, () -> {
            folderLock.announce(text);
            return true;
        });
    }

    public <T extends @Nullable Object> T read(Function<View, T> query) {
        try {
            return visible.reading(() -> {
                checkOpen();
                return query.apply(contents);
            });
        } catch (IndexFailure e) {
            throw fail(Kind.UNAVAILABLE, e);
        }
    }

    /** Makes the changes that the plan drafts durable and visible, all or none. No other commit comes between. */
    public <T> T commit(Function<Draft, T> plan) {
        return commit(plan, options.sync());
    }

    /** The changes become durable with the next commit's, or are lost with all that follows them. */
    public <T> T commitLazily(Function<Draft, T> plan) {
        return commit(plan, false);
    }

    /** Like {@link #commitLazily}, for a plan that has no result. */
    public void editLazily(Consumer<Draft> plan) {
        commitLazily(draft -> {
            plan.accept(draft);
            return true;
        });
    }

    /** Syncs whatever the setting says, and so makes all earlier commits durable too. */
    public <T> T commitDurably(Function<Draft, T> plan) {
        return commit(plan, true);
    }

    private <T> T commit(Function<Draft, T> plan, boolean sync) {
        if (contents.index().unsavedBytes() > Contents.MAX_UNSAVED_BYTES) {
            checkpoint();
        }
        return locked(writing, () -> {
            Draft draft = new Draft(contents);
            T result = read(unused -> plan.apply(draft));
            List<LogRecord> records = draft.records();
            if (!records.isEmpty()) {
                append(records, sync);
            }
            return result;
        });
    }

    private void append(List<LogRecord> records, boolean sync) {
        long size = Frame.sizeOf(records);
        if (size > Frame.MAX_BYTES) {
            throw StoreException.rejected(
                    "One write to the journal takes %s bytes; the limit is %s".formatted(size, Frame.MAX_BYTES));
        }
        checkLock();
        if (!guarded(Kind.UNAVAILABLE, () -> appender.hasRoomFor(size))) {
            throw full();
        }
        if (appender.needsNewSegment(size)) {
            guarded(Kind.UNAVAILABLE, this::startSegment);
        }
        guarded(Kind.OUTCOME_UNKNOWN, () -> {
            List<LocatedRecord> located = appender.append(records);
            if (sync) {
                appender.sync();
            }
            return publish(located);
        });
        // Whoever takes the folder from now on will find this frame.
        checkLock(Kind.OUTCOME_UNKNOWN);
    }

    public StoreException full() {
        return new StoreException(Kind.FULL, "The disk of the journal in %s is full".formatted(options.folder()));
    }

    private boolean startSegment() throws IOException {
        return publish(appender.startSegment(List.of(
                LogRecord.of(
                        LogRecord.Kind.START, new Manifest(id, contents.usage().lengths()).encode()),
                LogRecord.of(LogRecord.Kind.REGISTER, contents.register()))));
    }

    private boolean publish(List<LocatedRecord> frame) {
        return visible.writing(() -> {
            contents.apply(frame, appender.end());
            return true;
        });
    }

    /** Saves the index, so that a start need not read the log up to here. Does nothing on a disk with no room for it. */
    public void checkpoint() {
        locked(checkpointing, () -> {
            Optional<Location> saved = locked(writing, () -> guarded(Kind.UNAVAILABLE, this::saveIndex));
            return saved.isPresent()
                    && guarded(Kind.UNAVAILABLE, () -> {
                        contents.index().sync();
                        durableCheckpoint = saved.get();
                        return true;
                    });
        });
    }

    private Optional<Location> saveIndex() throws IOException {
        Index index = contents.index();
        long room = freeBytes() - index.unsavedBytes() - CHECKPOINT_SLACK_BYTES;
        boolean bloated = index.isBloated();
        if (room < 0 || (appender.end().equals(durableCheckpoint) && !bloated)) {
            return Optional.empty();
        }
        checkLock();
        appender.sync();
        return visible.writing(() -> {
            // Tidying takes room before it gives any, and on a full disk only a checkpoint lets segments go.
            index.gather(room / 4);
            contents.save(id, appender.end());
            if (bloated) {
                index.sync();
                index.shrink(room / 4);
            }
            return Optional.of(appender.end());
        });
    }

    /**
     * Takes a bounded step in preparing the next segment, saving the index and reclaiming space. One thread at a time
     * may call it.
     *
     * @param newRound whether the time between checkpoints has passed
     * @return whether there is more to do
     */
    public boolean upkeep(boolean newRound) {
        guarded(Kind.UNAVAILABLE, () -> {
            checkLock();
            appender.spare().prepare();
            return true;
        });
        boolean due = read(unused -> contents.usage().shares().lastKey() > durableCheckpoint.segment()
                || contents.index().unsavedBytes() > Contents.MAX_UNSAVED_BYTES / 3);
        if (due || newRound) {
            checkpoint();
        }
        return upkeep.step(newRound, durableCheckpoint.segment());
    }

    /** Only for use inside {@link #read} or a plan. */
    Usage usage() {
        return contents.usage();
    }

    /** Returns the size of the records that hold live entries. */
    public long liveBytes() {
        return contents.usage().liveBytes();
    }

    public long freeBytes() {
        try {
            return segments.disk().freeBytes(options.folder());
        } catch (IOException e) {
            throw new StoreException(
                    Kind.UNAVAILABLE, "The free space in %s cannot be read: %s".formatted(options.folder(), e), e);
        }
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    /** Runs a step after whose failure memory and disk may differ. */
    private <T> T guarded(Kind outcome, Step<T> step) {
        checkOpen(outcome);
        try {
            return step.run();
        } catch (IOException | RuntimeException | Error e) {
            throw fail(outcome, e);
        }
    }

    private void checkOpen() {
        checkOpen(Kind.UNAVAILABLE);
    }

    private void checkOpen(Kind outcome) {
        String reason = closedBecause.get();
        if (reason != null) {
            throw new StoreException(outcome, reason);
        }
    }

    private StoreException fail(Kind outcome, Throwable cause) {
        // Before anything that takes heap, since a full heap may be the cause.
        if (markFailed(cause)) {
            String reason = failed + ": " + cause;
            closedBecause.set(reason);
            LOG.log(Level.ERROR, reason);
            release();
        }
        return new StoreException(outcome, requireNonNull(closedBecause.get()), cause);
    }

    private synchronized boolean markFailed(Throwable cause) {
        boolean first = closedBecause.compareAndSet(null, failed);
        indexDamaged |= first && cause instanceof IndexFailure index && index.showsDamage();
        return first;
    }

    /** Closing the files first stops any other thread that is still using them. */
    private synchronized void release() {
        if (released) {
            return;
        }
        if (!lockChecked) {
            lostLock = !folderLock.isIntact();
            lockChecked = true;
        }
        appender.close();
        if (indexDamaged) {
            Quietly.close(() -> Recovery.discardIndex(segments));
        }
        Quietly.close(contents.index());
        segments.close();
        folderLock.close();
        released = true;
    }

    @Override
    public void close() {
        try {
            locked(
                    checkpointing,
                    () -> locked(writing, () -> {
                        if (appender.hasStarted()) {
                            guarded(Kind.UNAVAILABLE, this::seal);
                        }
                        checkpoint();
                        return true;
                    }));
        } catch (StoreException e) {
            LOG.log(Level.DEBUG, "The journal did not close cleanly", e);
        }
        locked(
                writing,
                () -> visible.writing(() -> {
                    if (closedBecause.compareAndSet(null, "The journal in " + options.folder() + " is closed")) {
                        release();
                    }
                    return true;
                }));
    }

    /** An empty frame shows that the last commit was synced, so that damage to it is not taken for a torn write. */
    private boolean seal() throws IOException {
        checkLock();
        appender.sync();
        publish(appender.append(List.of()));
        appender.sync();
        appender.trim();
        return true;
    }

    private static <T extends @Nullable Object> T locked(Lock lock, Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
