package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who works on what only one consumer may have at a time, such as a group or an exclusive queue. */
final class Hands {
    private final World world;
    private final Violations.Promise promise;
    private final Map<Object, List<Handout>> handouts = new HashMap<>();

    Hands(World world, Violations.Promise promise) {
        this.world = world;
        this.promise = promise;
    }

    /** For a Handout that is valid. */
    void take(Object thing, Handout handout) {
        List<Handout> all = handouts.computeIfAbsent(thing, unused -> new ArrayList<>());
        all.removeIf(other -> !other.work().isRunning() || !other.isValid(world.database.tables()));
        for (Handout other : all) {
            world.verdict.require(
                    other.receiver().equals(handout.receiver()),
                    promise,
                    "two consumers had " + thing + " at once",
                    List.of(other, handout));
        }
        all.add(handout);
    }
}
