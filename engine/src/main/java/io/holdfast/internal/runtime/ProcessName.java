package io.holdfast.internal.runtime;

import io.holdfast.internal.model.Bytes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The default name of this process's nodes. A prepared branch records its node's name, so a process that is started again
 * must get the same one: the name comes from the host and the working folder, where a transaction manager keeps its log.
 */
final class ProcessName {
    private static final int MOST_IN_ONE_FOLDER = 1000;

    /** These stay open, since closing any channel to a file frees the process's lock on it. */
    private static final List<FileChannel> CLAIMS = new ArrayList<>();

    private static @Nullable String name;

    private ProcessName() {}

    static synchronized String get() {
        if (name == null) {
            String place = System.getProperty("user.name") + "\n" + Path.of("").toAbsolutePath();
            name = firstFree(
                    "%s-%.6s".formatted(HostName.get(), Bytes.utf8(place).digest()));
        }
        return name;
    }

    /** Further processes in the same folder get a number. */
    private static String firstFree(String base) {
        try {
            for (int number = 1; number <= MOST_IN_ONE_FOLDER; number++) {
                String candidate = number == 1 ? base : base + "-" + number;
                if (claim(candidate)) {
                    return candidate;
                }
            }
        } catch (IOException e) {
            System.getLogger("io.holdfast")
                    .log(
                            System.Logger.Level.WARNING,
                            "Another process in this folder would get the same node name. Set nodeName. " + e);
        }
        return base;
    }

    private static boolean claim(String candidate) throws IOException {
        Path file = Path.of(System.getProperty("java.io.tmpdir", "."), "holdfast-node-" + candidate + ".lock");
        FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        CLAIMS.add(channel);
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByAnotherClassLoader) {
            return false;
        }
    }
}
