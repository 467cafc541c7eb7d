package io.holdfast.internal.store;

/**
 * Tells an idle node that another has written for it, sooner than its next poll would. A ring may be lost, so polling
 * goes on. The Store rings by itself: for the master after a post, and for a node after its grants.
 */
public interface Doorbell {
    String MASTER = "master";

    /**
     * Says whether that node should poll now. This sends no request to the Store.
     *
     * @param overdue whether the node's regular poll is due, which the Store may know to be needless
     */
    boolean shouldPoll(String node, boolean overdue);

    /** For a row that the application's transaction has posted. */
    void ringMaster();
}
