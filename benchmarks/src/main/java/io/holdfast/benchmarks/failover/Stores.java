package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;

import io.holdfast.testkit.DatabaseServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The databases of a cluster, each as the settings of a store that is used alone. */
record Stores(List<Map<String, String>> each) {
    static final String OUTPUTS = "outputs";

    static Stores one(Map<String, String> store) {
        return new Stores(List.of(store));
    }

    /** The relays' output is in the second, so that each of their transactions touches both. */
    static Stores two(DatabaseServer server) {
        return new Stores(List.of(server.newStore(), server.newStore()));
    }

    /** Returns the settings of a node that reaches each database by that change to its URL. */
    Map<String, String> settings(UnaryOperator<String> urls) {
        Map<String, String> settings = new HashMap<>(each.get(0));
        settings.put("storeUrl", urls.apply(requireNonNull(settings.get("storeUrl"))));
        if (each.size() > 1) {
            settings.put(
                    "stores." + OUTPUTS + ".storeUrl",
                    urls.apply(requireNonNull(each.get(1).get("storeUrl"))));
            settings.put("stores." + OUTPUTS + ".destinations", "*.out");
        }
        return settings;
    }
}
