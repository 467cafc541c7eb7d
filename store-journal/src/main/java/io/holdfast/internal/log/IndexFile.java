package io.holdfast.internal.log;

import java.util.HashMap;
import java.util.Map;
import org.h2.mvstore.SingleFileStore;

/** The open and locked file of an Index. A full heap can cut its closing short, so the next opening finishes that. */
final class IndexFile {
    private static final Map<String, IndexFile> LAST_OPENED = new HashMap<>();

    private final String name;
    private final SingleFileStore store;
    private volatile boolean abandoned;

    IndexFile(String name, long cacheBytes) {
        this.name = name;
        this.store = new SingleFileStore(
                new HashMap<>(Map.of("cacheSize", (int) (cacheBytes >> 20), "cacheConcurrency", 2)));
    }

    /** {@link #close} must follow, after a failure too. */
    SingleFileStore open(boolean readOnly) {
        synchronized (LAST_OPENED) {
            IndexFile last = LAST_OPENED.get(name);
            if (last != null && last.abandoned) {
                last.close();
            }
            LAST_OPENED.putIfAbsent(name, this);
        }
        store.open(name, readOnly, null);
        return store;
    }

    void close() {
        abandoned = true;
        try {
            store.close();
        } catch (RuntimeException e) {
            System.getLogger("io.holdfast.journal")
                    .log(System.Logger.Level.DEBUG, "An index file did not close cleanly", e);
        }
        synchronized (LAST_OPENED) {
            LAST_OPENED.remove(name, this);
        }
    }
}
