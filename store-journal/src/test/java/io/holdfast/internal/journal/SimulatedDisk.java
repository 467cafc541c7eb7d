package io.holdfast.internal.journal;

import io.holdfast.internal.log.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;

/** A folder in memory that can lose power, fill up and fail a sync. One thread uses it. */
final class SimulatedDisk implements Disk {
    private static final AtomicLong FOLDERS = new AtomicLong();

    /** Is told of each write, sync and change to the folder before it happens. */
    interface Boundary {
        void reached(String operation) throws IOException;
    }

    static final class SyncFailure extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** What becomes of unsynced data in a crash. */
    enum Loss {
        DROPPED,
        TORN,
        NONE
    }

    /** Differs for each disk, since Stores of one JVM share a folder by its name. */
    final Path folder = Path.of("simulated-" + FOLDERS.incrementAndGet());

    Boundary boundary = operation -> {};
    long capacity = 1L << 40;
    long bytesRead;
    boolean lockIsIntact = true;

    /** Whether the system stops showing what it has failed to sync. */
    boolean evictsAfterFailure;

    private final Map<Path, SimulatedFile> files = new TreeMap<>();
    private final Map<Path, SimulatedFile> durableFiles = new TreeMap<>();

    void pass(String operation) throws IOException {
        boundary.reached(operation);
    }

    long room() {
        return Math.max(0, capacity - used());
    }

    long used() {
        return files.values().stream().mapToLong(SimulatedFile::size).sum();
    }

    /** Returns what would be found if the power failed now. This disk goes on. */
    SimulatedDisk afterCrash(Loss loss, Random random) {
        BooleanSupplier arrived = () -> loss == Loss.TORN ? random.nextBoolean() : loss == Loss.NONE;
        SimulatedDisk found = new SimulatedDisk();
        Set<Path> names = new TreeSet<>(files.keySet());
        names.addAll(durableFiles.keySet());
        for (Path name : names) {
            SimulatedFile file = (arrived.getAsBoolean() ? files : durableFiles).get(name);
            if (file != null) {
                found.files.put(name, file.afterCrash(arrived));
            }
        }
        found.durableFiles.putAll(found.files);
        return found;
    }

    boolean has(Path file) {
        return files.containsKey(file.getFileName());
    }

    @Override
    public Lock lock(Path unused) {
        lockIsIntact = true;
        return new Lock() {
            @Override
            public boolean isIntact() {
                return lockIsIntact;
            }

            @Override
            public void announce(String text) {}

            @Override
            public void close() {}
        };
    }

    @Override
    public FileChannel open(Path file, OpenOption... options) throws IOException {
        if (!has(file)) {
            if (!List.of(options).contains(StandardOpenOption.CREATE_NEW)) {
                throw new NoSuchFileException(file.toString());
            }
            pass("create");
            files.put(file.getFileName(), new SimulatedFile());
        }
        return files.get(file.getFileName()).open(this);
    }

    @Override
    public Map<String, Long> list(Path unused) {
        Map<String, Long> sizes = new TreeMap<>();
        files.forEach((name, file) -> sizes.put(name.toString(), (long) file.size()));
        return sizes;
    }

    @Override
    public void deleteIfExists(Path file) throws IOException {
        pass("delete");
        files.remove(file.getFileName());
    }

    @Override
    public void move(Path from, Path to) {
        throw new AssertionError("The simulated disk has no archive");
    }

    @Override
    public void syncFolder(Path unused) throws IOException {
        pass("sync folder");
        durableFiles.clear();
        durableFiles.putAll(files);
    }

    @Override
    public long freeBytes(Path unused) {
        return room();
    }

    @Override
    public String nameForIndex(Path file) {
        return SimulatedIndexPath.nameOf(this, file);
    }
}
