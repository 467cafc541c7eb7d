package io.holdfast.internal.dialect;

import java.util.List;

/** How Holdfast frees the room of deleted rows, on a database whose own cleaning is too seldom for a queue. */
public interface Vacuum {
    /** Returns a query for what keeps deleted rows from being removed. While its answer stays the same, a vacuum would be in vain. */
    String horizonQuery();

    /** Returns a query for the statements that are due on those tables. */
    String dueQuery(List<String> tables);

    /** Returns a query for the statements that are due once those of {@link #dueQuery} have run. */
    String rebuildQuery(List<String> tables);
}
