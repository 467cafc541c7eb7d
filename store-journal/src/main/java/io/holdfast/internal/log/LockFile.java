package io.holdfast.internal.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The operating system's lock on the file {@code lock}. Closing any channel to a file drops all of a process's locks on
 * it, so this JVM opens none while it may hold one.
 */
final class LockFile implements Disk.Lock {
    private static final int MAX_ANNOUNCEMENT_BYTES = 2000;
    /** Past the text, which Windows would otherwise keep others from reading. */
    private static final long LOCKED_BYTE = 1 << 20;

    private static final Map<Path, LockFile> HELD = new HashMap<>();
    /** Channels to files that another class loader of this JVM had locked. */
    private static final Map<Path, FileChannel> PARKED = new HashMap<>();

    private record Identity(@Nullable Object fileKey, FileTime modified, long size) {
        static Identity of(Path file) throws IOException {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return new Identity(found.fileKey(), found.lastModifiedTime(), found.size());
        }
    }

    private final Path file;
    private final FileChannel channel;
    private Identity identity = new Identity(null, FileTime.fromMillis(0), 0);
    private @Nullable FileLock region;

    /** Whether nobody owns this lock, which may be held all the same if a full heap has cut its taking or its release short. */
    private volatile boolean givenUp = true;

    private volatile String announcement = "";

    private LockFile(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static LockFile acquire(Path folder) throws IOException {
        Path file = folder.resolve("lock");
        synchronized (HELD) {
            LockFile held = HELD.get(file);
            if (held != null && !held.givenUp) {
                throw new Disk.LockedException(held.announcement);
            }
            if (held != null) {
                held.close();
            }
            FileChannel parked = PARKED.remove(file);
            if (parked != null) {
                tryLock(file, parked);
                // The file may have been replaced while the channel was parked.
                parked.close();
            }
            LockFile lock = new LockFile(
                    file,
                    FileChannel.open(
                            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE));
            // On record before it is locked, so that the next attempt frees whatever a full heap leaves half made.
            HELD.put(file, lock);
            try {
                lock.region = tryLock(file, lock.channel);
            } catch (IOException | Disk.LockedException closedOrParked) {
                HELD.remove(file);
                throw closedOrParked;
            }
            try {
                lock.identity = Identity.of(file);
                lock.announce("");
                lock.givenUp = false;
                return lock;
            } finally {
                if (lock.givenUp) {
                    lock.close();
                }
            }
        }
    }

    /** On failure, the channel is closed or parked. */
    private static FileLock tryLock(Path file, FileChannel channel) throws IOException {
        try {
            FileLock region = channel.tryLock(LOCKED_BYTE, 1, false);
            if (region == null) {
                throw new Disk.LockedException(announcementIn(channel));
            }
            return region;
        } catch (OverlappingFileLockException e) {
            PARKED.put(file, channel);
            throw new Disk.LockedException(announcementIn(channel));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private static String announcementIn(FileChannel channel) throws IOException {
        ByteBuffer text = ByteBuffer.allocate(MAX_ANNOUNCEMENT_BYTES);
        channel.read(text, 0);
        return StandardCharsets.UTF_8.decode(text.flip()).toString().strip();
    }

    @Override
    public synchronized boolean isIntact() {
        try {
            return channel.isOpen() && identity.equals(Identity.of(file));
        } catch (IOException gone) {
            return false;
        }
    }

    /** Pads with spaces instead of truncating, so that a full disk need give no new room. */
    @Override
    public synchronized void announce(String text) throws IOException {
        if (!isIntact()) {
            throw new IOException(file + " has been deleted or changed");
        }
        byte[] padded = new byte[MAX_ANNOUNCEMENT_BYTES];
        Arrays.fill(padded, (byte) ' ');
        ByteBuffer content = ByteBuffer.wrap(padded).put(text.getBytes(StandardCharsets.UTF_8));
        channel.write(content.clear(), 0);
        // A network file system sets the time of change only when the bytes arrive.
        channel.force(true);
        Identity now = Identity.of(file);
        identity = new Identity(identity.fileKey(), now.modified(), now.size());
        announcement = text;
    }

    @Override
    public void close() {
        givenUp = true;
        synchronized (HELD) {
            // A release can be repeated if it is cut short, and a close cannot.
            if (region != null) {
                Quietly.close(region::release);
            }
            Quietly.close(channel);
            HELD.remove(file, this);
        }
    }
}
