package io.holdfast.internal.dialect;

import java.util.List;

/** How Holdfast frees the room of deleted rows, on a database whose own cleaning is too seldom for a queue. */
public interface Vacuum {
    /** Returns a query for what keeps deleted rows from being removed. While its answer stays the same, a vacuum would be in vain. */
    String horizonQuery();

    /** Returns a query for the statements that are due, as an array for each table. A lock's time-out skips the rest of its array. */
    String dueQuery(List<String> tables);

    /** As {@link #dueQuery}, for the statements that are due once those have run. */
    String rebuildQuery(List<String> tables);
}
