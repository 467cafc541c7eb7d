package io.holdfast.internal.store;

import io.holdfast.internal.model.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The grants of a Store. The master makes and ends them in its Batches, and a node marks its own in its posts. */
public interface StoredGrants {
    /** For a Store that serves no standbys. */
    StoredGrants NONE = new StoredGrants() {
        @Override
        public List<String> nodes() {
            return List.of();
        }

        @Override
        public List<Grant.Row> read(String node, long after) {
            return List.of();
        }

        @Override
        public Map<Grant.Id, Grant.State> revoke(List<Grant.Id> grants) {
            return Map.of();
        }
    };

    /** Lists the nodes that have grants. */
    List<String> nodes();

    /** Reads the node's grants that follow a number, in order: a bounded page, with at least one row if there is any. */
    List<Grant.Row> read(String node, long after);

    /**
     * Revokes those of the grants that are open, and returns the state of each grant that exists. This needs no lease,
     * and is harmless to repeat.
     */
    Map<Grant.Id, Grant.State> revoke(List<Grant.Id> grants);

    /** Reads every grant. Their number depends on what consumers hold, and not on the backlog. */
    default List<Grant.Row> all() {
        return all(row -> row);
    }

    /** Like {@link #all()}, and keeps of each row only what the function returns. */
    default <T> List<T> all(Function<Grant.Row, T> kept) {
        List<T> all = new ArrayList<>();
        for (String node : nodes()) {
            for (List<Grant.Row> page = read(node, 0);
                    !page.isEmpty();
                    page = read(node, page.get(page.size() - 1).grant().id().number())) {
                page.forEach(row -> all.add(kept.apply(row)));
            }
        }
        return all;
    }
}
