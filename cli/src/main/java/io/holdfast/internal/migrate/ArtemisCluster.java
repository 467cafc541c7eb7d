package io.holdfast.internal.migrate;

import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Each node of an Artemis cluster has messages of its own, so a drain of some nodes is not a drain of the cluster. */
public final class ArtemisCluster {
    private ArtemisCluster() {}

    /** Says what the cluster may still hold, once those nodes have been drained. */
    public static List<String> gapsIn(List<Source> drained) throws JMSException {
        Map<String, Long> peers = new TreeMap<>();
        Set<String> covered = new HashSet<>();
        for (Source source : drained) {
            if (source instanceof ArtemisSource node) {
                covered.add(node.nodeId());
                node.peers().forEach((peer, onTheirWay) -> peers.merge(peer, onTheirWay, Long::sum));
            }
        }
        List<String> gaps = new ArrayList<>();
        peers.forEach((peer, onTheirWay) -> {
            if (!covered.contains(peer)) {
                gaps.add("The cluster's node %s has not been drained. Run this again with a --from for each node."
                        .formatted(peer));
            }
            if (onTheirWay > 0) {
                gaps.add(
                        "%s messages are on their way to the cluster's node %s. Run this again once that node has them."
                                .formatted(onTheirWay, peer));
            }
        });
        return gaps;
    }
}
