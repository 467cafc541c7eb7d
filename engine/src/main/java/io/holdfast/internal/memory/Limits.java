package io.holdfast.internal.memory;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DiskUse;
import io.holdfast.internal.store.StoreUsage;
import io.holdfast.internal.work.Scheduler;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Says whether one store's node has room for a message, under {@code storeLimit}, {@code memoryLimit} and {@code tempLimit}. */
public final class Limits {
    private static final long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Scheduler scheduler;
    private final long checkPeriodNanos;
    private final StoreGauge gauge;
    private final SpillFolders folders;
    private final Supplier<Optional<NonPersistentMessages>> onMaster;
    private volatile boolean checkSoon = true;
    private long checkAtNanos;

    /** @param onMaster gives the present epoch's messages, if this node is master */
    public Limits(
            StoreUsage store,
            SpillFolders folders,
            Supplier<Optional<NonPersistentMessages>> onMaster,
            Settings settings,
            Scheduler scheduler) {
        this.scheduler = scheduler;
        this.folders = folders;
        this.onMaster = onMaster;
        this.checkPeriodNanos = settings.millis(Setting.DISK_CHECK_MILLIS).toNanos();
        this.gauge = new StoreGauge(store, settings, scheduler);
    }

    /** Says whether {@code storeLimit}, if there is one, has had its first comparison with the Store. */
    public boolean isMeasured() {
        return gauge.isMeasured();
    }

    public boolean isSpillBehind() {
        return onMaster.get().filter(NonPersistentMessages::isSpillBehind).isPresent();
    }

    /**
     * Counts the message in, or says why it must wait.
     *
     * @param inMemory whether the message, or a copy of it, is not stored
     * @param consuming whether the message's transaction has received, and so makes room too
     */
    public Optional<String> admit(Change.Add add, boolean inMemory, boolean consuming) {
        // What a standby sends passes through the Store, and may stay there.
        boolean mayBeStored = add.isStored()
                || (onMaster.get().isEmpty() && !add.destination().isTemporary());
        if (mayBeStored && !consuming && gauge.isFull()) {
            return Optional.of(gauge.refusal());
        }
        if (inMemory
                && onMaster.get()
                        .filter(memory -> consuming ? memory.isOverflowing() : !memory.hasRoom())
                        .isPresent()) {
            return Optional.of(
                    "Messages that are not stored take all of memoryLimit, and their temporary files cannot be written or are at their limit, "
                            + folders.limit());
        }
        if (add.isStored()) {
            gauge.admit(add.envelope().weight());
        }
        return Optional.empty();
    }

    /** For when the node's role has changed, and with it the disks that the node writes to. */
    public void checkDisksSoon() {
        checkSoon = true;
    }

    /** Measures the disks, and the Store if open. Returns the nanoseconds until the next call. For one thread only. */
    public long measure(boolean storeIsOpen) {
        boolean checkDisks = checkSoon || scheduler.nanoTime() - checkAtNanos >= 0;
        if (checkDisks) {
            checkSoon = false;
            checkAtNanos = scheduler.nanoTime() + checkPeriodNanos;
            long spilled =
                    onMaster.get().map(NonPersistentMessages::spilledBytes).orElse(0L);
            folders.limit().check(new DiskUse(spilled, folders.room()));
        }
        return storeIsOpen && gauge.update(checkDisks) ? WATCH_NANOS : Math.max(1, checkAtNanos - scheduler.nanoTime());
    }
}
