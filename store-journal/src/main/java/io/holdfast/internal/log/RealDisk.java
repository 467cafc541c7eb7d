package io.holdfast.internal.log;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;

/** The machine's file system. */
public class RealDisk implements Disk {
    private static final boolean WINDOWS = File.separatorChar == '\\';

    @Override
    public Lock lock(Path folder) throws IOException {
        createDurably(folder.toAbsolutePath());
        return LockFile.acquire(folder.toRealPath());
    }

    private void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            Files.createDirectories(folder);
            syncFolder(parent);
        }
    }

    @Override
    public FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, options);
    }

    @Override
    public Map<String, Long> list(Path folder) throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, Files::isRegularFile)) {
            for (Path file : files) {
                sizes.put(file.getFileName().toString(), Files.size(file));
            }
        }
        return sizes;
    }

    @Override
    public void deleteIfExists(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void move(Path from, Path to) throws IOException {
        // An operator may have deleted it, or an earlier try have got this far.
        if (Files.notExists(from)) {
            return;
        }
        Path folder = requireNonNull(to.toAbsolutePath().getParent());
        createDurably(folder);
        try {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        } catch (AtomicMoveNotSupportedException otherFileSystem) {
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel copy = open(to, StandardOpenOption.WRITE)) {
                copy.force(true);
            }
        }
        syncFolder(folder);
        Files.deleteIfExists(from);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        // Windows cannot open a folder.
        if (!WINDOWS) {
            try (FileChannel entries = open(folder, StandardOpenOption.READ)) {
                entries.force(true);
            }
        }
    }

    @Override
    public long freeBytes(Path folder) {
        return folder.toFile().getUsableSpace();
    }

    @Override
    public String nameForIndex(Path file) {
        return "file:" + file.toAbsolutePath();
    }
}
