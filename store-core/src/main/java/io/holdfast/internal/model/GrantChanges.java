package io.holdfast.internal.model;

import java.util.List;

/** The part of a Change that writes and deletes grants. A grant is deleted whatever its state, and may be gone already. */
public record GrantChanges(List<Grant> made, List<Grant> ended) {
    static final GrantChanges NONE = new GrantChanges(List.of(), List.of());

    public boolean isEmpty() {
        return made.isEmpty() && ended.isEmpty();
    }

    long weight() {
        long weight = (long) Change.REF_WEIGHT * (made.size() + ended.size());
        for (Grant grant : made) {
            weight += grant.content().length();
        }
        return weight;
    }
}
