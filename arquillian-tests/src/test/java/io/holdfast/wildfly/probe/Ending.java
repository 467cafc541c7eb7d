package io.holdfast.wildfly.probe;

/** How a transaction ends. One that hangs goes on only if the test releases it. */
public enum Ending {
    COMMIT,
    ROLLBACK,
    /** Hangs once the work is done but nothing is prepared, so a crash leaves no trace of it. */
    HANG_BEFORE_PREPARE,
    /** Hangs once all are prepared but nothing is logged, so recovery must roll back. */
    HANG_BEFORE_DECISION,
    /** Hangs once the decision is logged but nobody has been told, so recovery must commit. */
    HANG_AFTER_DECISION,
    /** Hangs once Holdfast has committed, while the application's row is still prepared. */
    HANG_AFTER_MESSAGES_COMMIT,
    /** Hangs once the application's row has committed, while Holdfast is still prepared. */
    HANG_AFTER_ROW_COMMITS
}
