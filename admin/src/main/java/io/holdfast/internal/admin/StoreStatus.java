package io.holdfast.internal.admin;

import java.util.List;
import java.util.Map;

/**
 * A store, its lease and its nodes.
 *
 * @param name empty unless the store is one of several
 * @param master empty if there is none
 * @param members those of the {@code nodes} that are on the node list, which a new master joins a moment after it has the lease
 * @param readable false for a journal that another process has
 * @param limits as the settings at hand have them
 */
public record StoreStatus(
        String name,
        String place,
        String id,
        String dialect,
        int format,
        List<String> warnings,
        String master,
        long epoch,
        long leaseMillisLeft,
        List<String> nodes,
        List<NodeInfo> members,
        boolean readable,
        Map<String, String> limits) {}
