package io.holdfast.simulation;

import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.NodeList;
import java.time.Duration;
import java.util.List;

/** The node list of the in-memory Store. */
record MemoryNodeList(Connection connection, boolean canBeMaster) implements NodeList {
    @Override
    public long announce(Holder node, Duration term) {
        return connection.update("announce", tables -> {
            long now = connection.database.now();
            Tables.Attendee before = tables.nodeList.get(node.instance());
            tables.nodeList.put(
                    node.instance(),
                    new Tables.Attendee(
                            node,
                            canBeMaster,
                            connection.session(),
                            now,
                            now + term.toMillis(),
                            before == null ? 0 : before.generation()));
            return now;
        });
    }

    @Override
    public List<Entry> live() {
        return connection.read("roster", tables -> {
            long now = connection.database.now();
            return tables.nodeList.values().stream()
                    .filter(attendee -> attendee.until() > now)
                    .map(attendee -> attendee.entryAt(now))
                    .toList();
        });
    }

    @Override
    public void attach(String instance, long generation) {
        connection.update(
                "attach", tables -> tables.nodeList.computeIfPresent(instance, (same, node) -> node.in(generation)));
    }

    @Override
    public void detach(String instance, long generation) {
        connection.update(
                "detach",
                tables -> tables.nodeList.computeIfPresent(
                        instance, (same, node) -> node.generation() == generation ? node.in(0) : node));
    }

    @Override
    public void leave(Holder node) {
        connection.update("leave", tables -> {
            tables.nodeList.remove(node.instance());
            return tables.writers.keySet().removeIf(writer -> writer.startsWith(node.instance()));
        });
    }
}
