package io.holdfast.internal.store;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Small facts about a group of Stores. Any node that can reach the Store reads and writes them, with no lease. */
public interface Register {

    /** Of two with one key the higher version holds, and at the same version the one that came first. */
    record Fact(String key, long version, String value) {
        public boolean replaces(@Nullable Fact other) {
            return other == null || version > other.version;
        }
    }

    List<Fact> all();

    Optional<Fact> find(String key);

    /** Durably stores those that replace what it has, and returns what it has under each one's key afterwards. */
    List<Fact> offer(List<Fact> facts);
}
