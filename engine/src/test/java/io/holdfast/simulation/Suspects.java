package io.holdfast.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The nodes that a master has had reason to drop. Nothing else excuses the loss of a node's grants or groups. */
final class Suspects {
    private static final long SILENCE_MILLIS = 1000;

    private final World world;
    private final Set<String> instances = new HashSet<>();
    private final Map<String, Long> lastEpochs = new HashMap<>();

    Suspects(World world) {
        this.world = world;
    }

    void committed(MemoryDatabase.Commit commit) {
        instances.addAll(commit.after().nodeList.keySet());
    }

    /** For when that node has read the node list. */
    void listedBy(String reader) {
        Tables tables = world.database.tables();

        if (tables.holder == null || !tables.holder.nodeName().equals(reader)) {
            return;
        }
        long now = world.database.now();
        for (String instance : instances) {
            Tables.Attendee node = tables.nodeList.get(instance);
            if (node == null || node.until() <= now || now - node.seenAt() > SILENCE_MILLIS) {
                lastEpochs.put(instance, tables.fence.epoch());
            }
        }
    }

    boolean mayHaveBeenDropped(String instance, long sinceEpoch) {
        return lastEpochs.getOrDefault(instance, 0L) >= sinceEpoch;
    }
}
