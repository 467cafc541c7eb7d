package io.holdfast.internal.log;

import io.holdfast.internal.model.StoreException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The segment files of one folder, of which only a few are open for reading at a time. */
final class Segments implements Closeable {
    static final int MAX_OPEN = 16;
    /** The JDK keeps a native buffer, for each thread, as large as its largest read. */
    private static final int MAX_READ_BYTES = 256 * 1024;

    private static final int BLOCK_BYTES = 4096;

    private static final Pattern NAME = Pattern.compile("[01][0-9]{9}\\.log");

    private final Disk disk;
    private final Path folder;
    private final Map<Integer, FileChannel> open = new LinkedHashMap<>(MAX_OPEN, 0.75f, true);

    private boolean closed;
    private boolean salvaging;

    Segments(Disk disk, Path folder) {
        this.disk = disk;
        this.folder = folder;
    }

    static String nameOf(int segment) {
        return String.format(Locale.ROOT, "%010d.log", segment);
    }

    Disk disk() {
        return disk;
    }

    Path folder() {
        return folder;
    }

    Path pathOf(int segment) {
        return folder.resolve(nameOf(segment));
    }

    /** Returns the size of each file by its number. */
    NavigableMap<Integer, Long> list() throws IOException {
        NavigableMap<Integer, Long> sizes = new TreeMap<>();
        disk.list(folder).forEach((name, size) -> {
            if (NAME.matcher(name).matches()) {
                sizes.put(Integer.valueOf(name.substring(0, name.indexOf('.'))), size);
            }
        });
        return sizes;
    }

    SegmentReader reader(int segment, long length) {
        return new SegmentReader(
                (into, offset) -> read(segment, into, offset), segment, length, SegmentReader.READ_AHEAD);
    }

    /** Returns a reader that fetches just this record, in one piece. */
    SegmentReader reader(Entry entry) {
        int segment = entry.location().segment();
        return new SegmentReader(
                (into, offset) -> read(segment, into, offset),
                segment,
                entry.location().offset() + (long) entry.size(),
                entry.size());
    }

    /** From now on, a block that the disk cannot read counts as zeros. */
    synchronized void readPastBadBlocks() {
        salvaging = true;
    }

    private synchronized void read(int segment, ByteBuffer into, long offset) throws IOException {
        try {
            readFully(segment, into, offset);
        } catch (IOException e) {
            if (!salvaging) {
                throw e;
            }
            for (int done = 0; done < into.limit(); ) {
                ByteBuffer block = into.slice(
                        done, Math.min(BLOCK_BYTES - (int) ((offset + done) % BLOCK_BYTES), into.limit() - done));
                try {
                    readFully(segment, block, offset + done);
                } catch (IOException bad) {
                    block.put(0, new byte[block.limit()]);
                }
                done += block.limit();
            }
        }
    }

    private void readFully(int segment, ByteBuffer into, long offset) throws IOException {
        try {
            FileChannel file = channel(segment);
            for (int done = 0; done < into.limit(); ) {
                int read = file.read(into.slice(done, Math.min(MAX_READ_BYTES, into.limit() - done)), offset + done);
                if (read < 0) {
                    throw new EOFException(pathOf(segment) + " ends at offset " + (offset + done));
                }
                done += read;
            }
        } catch (IOException e) {
            forget(segment);
            throw e;
        }
    }

    private FileChannel channel(int segment) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        FileChannel file = open.get(segment);
        if (file == null) {
            if (open.size() >= MAX_OPEN) {
                forget(open.keySet().iterator().next());
            }
            file = disk.open(pathOf(segment), StandardOpenOption.READ);
            open.put(segment, file);
        }
        return file;
    }

    private synchronized void forget(int segment) {
        Quietly.close(open.remove(segment));
    }

    /** Closes the channel first, which would otherwise go on reading the old file once a new file has its name. */
    void delete(int segment) throws IOException {
        forget(segment);
        disk.deleteIfExists(pathOf(segment));
    }

    /** Deletes or archives a retired segment. The id keeps apart the journals that share an archive. */
    void dispose(int segment, @Nullable Path archive, UUID journalId) throws IOException {
        if (archive == null) {
            delete(segment);
        } else {
            forget(segment);
            disk.move(pathOf(segment), archive.resolve(journalId.toString()).resolve(nameOf(segment)));
        }
    }

    StoreException damaged(String what) {
        return StoreException.damaged(
                "The journal in %s is damaged: %s. Restore the file, or let 'holdfast repair' salvage the rest."
                        .formatted(folder, what));
    }

    StoreException damagedAt(Location location) {
        return damaged(location + " does not match its checksum");
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.values().forEach(Quietly::close);
        open.clear();
    }
}
