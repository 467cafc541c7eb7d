package io.holdfast.internal.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.BooleanSupplier;
import org.h2.store.fs.FileBaseDefault;

/** A file's bytes as the system shows them, and as the disk has them. */
final class SimulatedFile {
    /** Smaller than any real sector, so that even short writes are torn. */
    private static final int SECTOR = 128;

    private final BitSet unsynced = new BitSet();
    private byte[] shown = new byte[0];
    private byte[] durable = new byte[0];

    int size() {
        return shown.length;
    }

    /** Returns the file as it may be found after a loss of power, in which each choice says whether a write arrived. */
    SimulatedFile afterCrash(BooleanSupplier arrived) {
        SimulatedFile found = new SimulatedFile();
        found.durable = Arrays.copyOf(durable, arrived.getAsBoolean() ? shown.length : durable.length);
        unsynced.stream().filter(sector -> arrived.getAsBoolean()).forEach(sector -> copy(sector, found.durable));
        found.shown = found.durable.clone();
        return found;
    }

    private void copy(int sector, byte[] to) {
        int length = Math.min(SECTOR, Math.min(to.length, shown.length) - sector * SECTOR);
        if (length > 0) {
            System.arraycopy(shown, sector * SECTOR, to, sector * SECTOR, length);
        }
    }

    FileChannel open(SimulatedDisk disk) {
        return new Channel(disk);
    }

    private final class Channel extends FileBaseDefault {
        private final SimulatedDisk disk;

        Channel(SimulatedDisk disk) {
            this.disk = disk;
        }

        private void checkOpen() throws IOException {
            if (!isOpen()) {
                throw new ClosedChannelException();
            }
        }

        @Override
        public synchronized int read(ByteBuffer into, long position) throws IOException {
            checkOpen();
            if (position >= shown.length) {
                return -1;
            }
            int length = Math.min(into.remaining(), shown.length - (int) position);
            into.put(shown, (int) position, length);
            disk.bytesRead += length;
            return length;
        }

        /** Like a real one, it takes what fits a full disk before it fails. */
        @Override
        public synchronized int write(ByteBuffer from, long position) throws IOException {
            checkOpen();
            disk.pass("write");
            int start = (int) position;
            int length = (int) Math.min(from.remaining(), shown.length + disk.room() - start);
            if (length <= 0) {
                throw new IOException("No space left on device");
            }
            if (start + length > shown.length) {
                shown = Arrays.copyOf(shown, start + length);
            }
            from.get(shown, start, length);
            unsynced.set(start / SECTOR, (start + length - 1) / SECTOR + 1);
            return length;
        }

        @Override
        protected void implTruncate(long size) throws IOException {
            checkOpen();
            disk.pass("truncate");
            shown = Arrays.copyOf(shown, (int) Math.min(size, shown.length));
        }

        /** As on Linux, a sync that fails forgets what it was to write, and the next one succeeds. */
        @Override
        public void force(boolean metaData) throws IOException {
            checkOpen();
            try {
                disk.pass("sync");
            } catch (SimulatedDisk.SyncFailure e) {
                if (disk.evictsAfterFailure) {
                    shown = Arrays.copyOf(durable, shown.length);
                }
                unsynced.clear();
                throw e;
            }
            durable = Arrays.copyOf(durable, shown.length);
            unsynced.stream().forEach(sector -> copy(sector, durable));
            unsynced.clear();
        }

        @Override
        public long size() {
            return shown.length;
        }

        @Override
        public FileLock tryLock(long position, long size, boolean shared) {
            return new FileLock(this, position, size, shared) {
                @Override
                public boolean isValid() {
                    return true;
                }

                @Override
                public void release() {}
            };
        }
    }
}
