package io.holdfast.internal.admin;

import io.holdfast.internal.store.Store;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a node that was killed, which keeps its lease and its entry for a term but loses its database session at once.
 * A database may hide other logins' sessions, so a missing session counts only for a node whose session has been seen.
 */
public final class NodeSessions {
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    boolean isGone(Store store, String instance, @Nullable String session) {
        if (session == null) {
            return false;
        }
        if (store.leaseRow().hasSession(session)) {
            seen.add(instance);
            return false;
        }
        return seen.contains(instance);
    }

    void keepOnly(List<String> instances) {
        seen.retainAll(instances);
    }
}
