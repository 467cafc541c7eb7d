package io.holdfast.internal.node;

/** Opens to the simulation what only this package can reach. */
public final class NodeInternals {
    private NodeInternals() {}

    public static String instanceOf(Broker broker) {
        return broker.instance();
    }

    /** Does what a timed receive does when its time is up. */
    public static void timeOut(ReceiveRequest request) {
        request.timeOut();
    }
}
