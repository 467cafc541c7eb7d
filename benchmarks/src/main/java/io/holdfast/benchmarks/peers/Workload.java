package io.holdfast.benchmarks.peers;

/** See docs/performance.md. */
enum Workload {
    SEND1,
    SEND32,
    PIPE,
    XA,
    DRAIN
}
