package io.holdfast.simulation;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.store.StoredGrants;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The grants of the in-memory Store. */
record MemoryGrants(Connection connection) implements StoredGrants {
    // Small, so that a short run reads several pages.
    private static final int PAGE_ROWS = 7;
    private static final long PAGE_BYTES = 2 << 20;

    @Override
    public List<String> nodes() {
        return connection.read(
                "grantees",
                tables -> tables.grants.keySet().stream()
                        .map(Grant.Id::node)
                        .distinct()
                        .toList());
    }

    @Override
    public List<Grant.Row> read(String node, long after) {
        return connection.read("grants", tables -> {
            List<Grant.Row> page = new ArrayList<>();
            long bytes = 0;
            for (Tables.Granted row :
                    tables.grants.tailMap(new Grant.Id(node, after), false).values()) {
                bytes += row.grant().content().length();
                if (page.size() == PAGE_ROWS
                        || (bytes > PAGE_BYTES && !page.isEmpty())
                        || !row.grant().id().node().equals(node)) {
                    break;
                }
                page.add(new Grant.Row(row.grant(), row.state(), tables.messageOf(row.grant())));
            }
            return page;
        });
    }

    @Override
    public Map<Grant.Id, Grant.State> revoke(List<Grant.Id> grants) {
        return connection.update("revoke", tables -> {
            Map<Grant.Id, Grant.State> states = new HashMap<>();
            for (Grant.Id id : grants) {
                tables.moveIfOpen(id, Grant.State.REVOKED);
                tables.stateOf(id).ifPresent(state -> states.put(id, state));
            }
            return states;
        });
    }
}
