package io.holdfast.internal.journal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.h2.store.fs.FilePath;

/** Lets MVStore open the index of a SimulatedDisk: the one that was named last. */
final class SimulatedIndexPath extends FilePath {
    private static final String SCHEME = "simulated";

    private final SimulatedDisk disk;
    private final Path file;

    private SimulatedIndexPath(SimulatedDisk disk, Path file) {
        this.disk = disk;
        this.file = file;
        this.name = SCHEME + ":" + file;
    }

    static String nameOf(SimulatedDisk disk, Path file) {
        SimulatedIndexPath path = new SimulatedIndexPath(disk, file);
        FilePath.register(path);
        return path.name;
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FilePath getPath(String unused) {
        return this;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        return disk.open(file, StandardOpenOption.CREATE_NEW);
    }

    @Override
    public boolean exists() {
        return disk.has(file);
    }

    @Override
    public long size() {
        return disk.list(disk.folder).getOrDefault(file.getFileName().toString(), 0L);
    }

    @Override
    public FilePath toRealPath() {
        return this;
    }

    @Override
    public FilePath getParent() {
        return null;
    }

    @Override
    public boolean isDirectory() {
        return false;
    }

    @Override
    public boolean isRegularFile() {
        return true;
    }

    @Override
    public boolean isAbsolute() {
        return true;
    }

    @Override
    public boolean canWrite() {
        return true;
    }

    @Override
    public long lastModified() {
        throw new AssertionError("Not simulated");
    }

    @Override
    public void moveTo(FilePath other, boolean atomic) {
        throw new AssertionError("Not simulated");
    }

    @Override
    public boolean createFile() {
        throw new AssertionError("Not simulated");
    }

    @Override
    public void delete() {
        throw new AssertionError("Not simulated");
    }

    @Override
    public List<FilePath> newDirectoryStream() {
        throw new AssertionError("Not simulated");
    }

    @Override
    public void createDirectory() {
        throw new AssertionError("Not simulated");
    }

    @Override
    public boolean setReadOnly() {
        throw new AssertionError("Not simulated");
    }
}
