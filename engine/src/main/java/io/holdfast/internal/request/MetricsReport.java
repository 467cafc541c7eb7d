package io.holdfast.internal.request;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.store.Register;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a master has counted in its epoch. The rates and means are of the last ten seconds.
 *
 * @param batchSize the messages that a Batch sends or receives
 * @param uses the consumers and the messages in flight at this moment
 * @param whole false if the stored form had no room for some destinations
 */
public record MetricsReport(
        long batches,
        double batchesPerSecond,
        double batchSize,
        double commitMillis,
        Map<DestinationName, Flow> flows,
        Map<DestinationName, Map<String, NodeUse>> uses,
        NonPersistent nonPersistent,
        boolean whole) {
    public static final MetricsReport NONE =
            new MetricsReport(0, 0, 0, 0, Map.of(), Map.of(), new NonPersistent(0, Map.of()), false);

    private static final String KEY = "report";
    private static final int MAX_BYTES = 256 << 10;

    /** Messages arrive when they become deliverable, and leave when they are consumed or otherwise taken out. */
    public record Flow(long arrived, long left, double arrivedPerSecond, double leftPerSecond) {
        public static final Flow NONE = new Flow(0, 0, 0, 0);
    }

    /** The messages that only the master has. The total includes those of temporary queues and non-durable subscriptions. */
    public record NonPersistent(long total, Map<DestinationName, Long> depths) {
        public static NonPersistent of(Map<DestinationName, Long> all) {
            Map<DestinationName, Long> listed = new HashMap<>(all);
            listed.keySet().removeIf(DestinationName::isTemporary);
            return new NonPersistent(
                    all.values().stream().mapToLong(Long::longValue).sum(), listed);
        }

        public long in(DestinationName destination) {
            return depths.getOrDefault(destination, 0L);
        }
    }

    /** Says whether the figures of this destination are known, though they may all be 0. */
    public boolean covers(DestinationName destination) {
        return whole || flows.containsKey(destination);
    }

    public Flow flowOf(DestinationName destination) {
        return flows.getOrDefault(destination, Flow.NONE);
    }

    /** Gives each node's part in a destination, by the node's name. */
    public Map<String, NodeUse> usesOf(DestinationName destination) {
        return uses.getOrDefault(destination, Map.of());
    }

    /** Leaves out temporary queues and non-durable subscriptions, which no listing shows. */
    public MetricsReport withUses(Map<DestinationName, Map<String, NodeUse>> all) {
        Map<DestinationName, Map<String, NodeUse>> listed = new HashMap<>(all);
        listed.keySet().removeIf(DestinationName::isTemporary);
        return new MetricsReport(
                batches, batchesPerSecond, batchSize, commitMillis, flows, listed, nonPersistent, whole);
    }

    /** If there is no room for all destinations, those with non-persistent messages stay, then the busiest, and then those that have consumers. */
    public void recordIn(Register register) {
        List<DestinationName> busiestFirst = Stream.of(nonPersistent.depths(), uses, flows)
                .flatMap(figures -> figures.keySet().stream())
                .distinct()
                .sorted(Comparator.<DestinationName>comparingLong(name -> -nonPersistent.in(name))
                        .thenComparingDouble(name ->
                                -flowOf(name).arrivedPerSecond() - flowOf(name).leftPerSecond()))
                .toList();
        byte[] bytes = Encoding.of(out -> {
            out.writeLong(batches);
            out.writeDouble(batchesPerSecond);
            out.writeDouble(batchSize);
            out.writeDouble(commitMillis);
            out.writeLong(nonPersistent.total());
            out.writeInt(busiestFirst.size());
            for (int i = 0; i < busiestFirst.size() && out.size() < MAX_BYTES; i++) {
                write(out, busiestFirst.get(i));
            }
        });
        register.update(KEY, last -> Base64.getEncoder().encodeToString(bytes));
    }

    private void write(DataOutputStream out, DestinationName name) throws IOException {
        Flow flow = flowOf(name);
        Encoding.writeText(out, name.key());
        out.writeLong(flow.arrived());
        out.writeLong(flow.left());
        out.writeDouble(flow.arrivedPerSecond());
        out.writeDouble(flow.leftPerSecond());
        out.writeLong(nonPersistent.in(name));
        out.writeInt(usesOf(name).size());
        for (Map.Entry<String, NodeUse> use : usesOf(name).entrySet()) {
            Encoding.writeText(out, use.getKey());
            out.writeInt(use.getValue().consumers());
            out.writeInt(use.getValue().inFlight());
        }
    }

    /** For once a master has answered {@link AdminTask.Verb#REPORT}. */
    public static MetricsReport in(Register register) {
        ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(register.valueOf(KEY)));
        long batches = in.getLong();
        double batchesPerSecond = in.getDouble();
        double batchSize = in.getDouble();
        double commitMillis = in.getDouble();
        long nonPersistent = in.getLong();
        int destinations = in.getInt();
        Map<DestinationName, Flow> flows = new HashMap<>();
        Map<DestinationName, Map<String, NodeUse>> uses = new HashMap<>();
        Map<DestinationName, Long> depths = new HashMap<>();
        while (in.hasRemaining()) {
            DestinationName name = DestinationName.ofKey(Encoding.readText(in));
            flows.put(name, new Flow(in.getLong(), in.getLong(), in.getDouble(), in.getDouble()));
            depths.put(name, in.getLong());
            for (int left = in.getInt(); left > 0; left--) {
                uses.computeIfAbsent(name, unused -> new TreeMap<>())
                        .put(Encoding.readText(in), new NodeUse(in.getInt(), in.getInt()));
            }
        }
        depths.values().removeIf(depth -> depth == 0);
        return new MetricsReport(
                batches,
                batchesPerSecond,
                batchSize,
                commitMillis,
                flows,
                uses,
                new NonPersistent(nonPersistent, depths),
                flows.size() == destinations);
    }

    /** For a list in which a consumer alone does not make a queue. */
    public MetricsReport withoutUses() {
        return new MetricsReport(
                batches, batchesPerSecond, batchSize, commitMillis, flows, Map.of(), nonPersistent, whole);
    }
}
