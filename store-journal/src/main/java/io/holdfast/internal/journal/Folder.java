package io.holdfast.internal.journal;

import io.holdfast.internal.log.Disk;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.JournalOptions;
import io.holdfast.internal.log.RealDisk;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DiskUse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A journal's folder, which is opened when it is needed, and again after a failure. */
final class Folder {
    /** How long a failure to open is remembered, since each attempt may be slow. */
    private static final Duration RETRY = Duration.ofMillis(200);

    private final Disk disk;
    private final JournalOptions options;
    private final Duration checkpointPeriod;
    private final LongSupplier clock;
    private final Object upkeepLock = new Object();
    private volatile @Nullable Journal journal;
    private volatile boolean shortOfSpace;
    private volatile boolean closedForGood;
    private @Nullable StoreException failure;
    private long failedAt;
    private long lastRoundAt;

    Folder(Disk disk, JournalOptions options, Duration checkpointPeriod, LongSupplier clock) {
        this.disk = disk;
        this.options = options;
        this.checkpointPeriod = checkpointPeriod;
        this.clock = clock;
        this.lastRoundAt = clock.getAsLong();
    }

    static Folder of(Path path, Settings settings) {
        int segmentBytes = Math.toIntExact(settings.bytes(Setting.SEGMENT_BYTES));
        long cacheBytes = settings.bytes(Setting.INDEX_CACHE_BYTES);
        Path archive = settings.path(Setting.ARCHIVE_DIRECTORY).orElse(null);
        var options = new JournalOptions(path, segmentBytes, settings.flag(Setting.SYNC), cacheBytes, archive);
        return new Folder(
                new RealDisk(), options, settings.millis(Setting.CHECKPOINT_MILLIS), System::currentTimeMillis);
    }

    Path path() {
        return options.folder();
    }

    long now() {
        return clock.getAsLong();
    }

    Duration checkpointPeriod() {
        return checkpointPeriod;
    }

    List<String> warnings() {
        return options.sync()
                ? List.of()
                : List.of(
                        "sync is false, so a crash of the machine may lose sends that had returned, and bring back messages that had been consumed.");
    }

    /** Returns the Journal that was opened last, though it may have failed since. */
    Optional<Journal> last() {
        return Optional.ofNullable(journal);
    }

    Optional<Journal> ifOpen() {
        return last().filter(Journal::isOpen);
    }

    /** Throws {@link Disk.LockedException} if the folder is in use. */
    Journal open() {
        return ifOpen().orElseGet(this::reopen);
    }

    private synchronized Journal reopen() {
        Journal current = journal;
        if (current != null && current.isOpen()) {
            return current;
        }
        if (closedForGood) {
            throw StoreException.unavailable("The journal in " + path() + " is closed");
        }
        if (failure != null && Math.abs(now() - failedAt) < RETRY.toMillis()) {
            throw new StoreException(failure.kind(), failure.getMessage(), failure);
        }
        try {
            current = Journal.open(disk, options, Table::aliasesOf);
        } catch (StoreException e) {
            failure = e;
            failedAt = now();
            throw e;
        }
        failure = null;
        journal = current;
        return current;
    }

    /** The last of the disk is kept for consumers, whose writes are what frees it. */
    void checkMayGrow(Journal open) {
        if (shortOfSpace) {
            shortOfSpace = isShortOfSpace(open);
            if (shortOfSpace) {
                throw open.full();
            }
        }
    }

    private boolean isShortOfSpace(Journal open) {
        return open.freeBytes() < reserve();
    }

    private long reserve() {
        return options.segmentBytes() + (1L << 20);
    }

    /** Beyond what {@link #checkMayGrow} keeps, there is room for the next spare and for the index to be saved. */
    Optional<DiskUse> use() {
        return ifOpen().map(open ->
                new DiskUse(open.liveBytes(), open.freeBytes() - reserve() - 2L * options.segmentBytes()));
    }

    /** Returns whether there is more to do. */
    boolean upkeep() {
        synchronized (upkeepLock) {
            Journal open = ifOpen().orElse(null);
            if (open == null) {
                return false;
            }
            boolean newRound = Math.abs(now() - lastRoundAt) >= checkpointPeriod.toMillis();
            if (newRound) {
                lastRoundAt = now();
            }
            shortOfSpace = isShortOfSpace(open);
            return open.upkeep(newRound);
        }
    }

    void closeForGood() {
        closedForGood = true;
        close();
    }

    /** Closes the Journal. {@link #open} may open the folder again. */
    void close() {
        synchronized (upkeepLock) {
            synchronized (this) {
                last().ifPresent(Journal::close);
            }
        }
    }
}
