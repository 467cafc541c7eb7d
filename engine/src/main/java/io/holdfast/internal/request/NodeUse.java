package io.holdfast.internal.request;

/** One node's part in a queue: its consumers, and the messages that those have or have prefetched. */
public record NodeUse(int consumers, int inFlight) {
    public NodeUse plus(NodeUse other) {
        return new NodeUse(consumers + other.consumers, inFlight + other.inFlight);
    }
}
