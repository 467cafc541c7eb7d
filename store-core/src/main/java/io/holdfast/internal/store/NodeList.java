package io.holdfast.internal.store;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes that use a Store, master or not. Times are by the Store's clock. */
public interface NodeList {
    /**
     * A live node.
     *
     * @param silentMillis how long ago {@code seenAt} was
     * @param session the connection on which the node last announced itself, if the Store recorded that
     * @param generation see {@link #attach}; 0 for none
     */
    record Entry(
            String nodeName,
            String instance,
            long seenAt,
            long silentMillis,
            boolean canBeMaster,
            String release,
            @Nullable String session,
            long generation) {
        /** For a Store that only one process uses. */
        public Entry(String nodeName, String instance, long seenAt) {
            this(nodeName, instance, seenAt, 0, true, "", null, 0);
        }
    }

    /** Records that the node lives, for one term, and returns the time. */
    long announce(Holder node, Duration term);

    /** Lists the nodes whose term has not run out. */
    List<Entry> live();

    /** Records that a listed node is about to tell the master of its consumers, in that generation. */
    default void attach(String instance, long generation) {}

    /** Clears the node's generation if it is still that one. The node then tells the master of its consumers anew. */
    default void detach(String instance, long generation) {}

    /** Also drops the counters of the node's inbox writers, which must have ended. A listed node's go anyway after a day's silence. */
    void leave(Holder node);
}
