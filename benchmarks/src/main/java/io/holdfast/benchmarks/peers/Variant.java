package io.holdfast.benchmarks.peers;

/** What a workload's messages and consumers are like. See docs/performance.md. */
enum Variant {
    PLAIN,
    BODY_17_KIB,
    BODY_100_KIB,
    BODY_1_MIB,
    DUPLICATE_KEYS,
    DELAYED,
    DUPS_OK,
    SOME_REFUSED,
    ALWAYS_REFUSED;

    int bodyBytes() {
        return switch (this) {
            case BODY_17_KIB -> 17 << 10;
            case BODY_100_KIB -> 100 << 10;
            case BODY_1_MIB -> 1 << 20;
            default -> 1 << 10;
        };
    }

    /** Returns how many of its sends the first producer makes for each one that the database refuses, or 0 for none. */
    int refusalPeriod() {
        return switch (this) {
            case SOME_REFUSED -> 20;
            case ALWAYS_REFUSED -> 1;
            default -> 0;
        };
    }

    long delayMillis() {
        return this == DELAYED ? 50 : 0;
    }

    /** Delayed messages need more, or the delay alone would set the rate. */
    int inFlight() {
        return this == DELAYED ? 2048 : 128;
    }

    boolean concerns(Workload workload) {
        return workload == Workload.PIPE ? refusalPeriod() == 0 : this != DUPS_OK && this != DELAYED;
    }
}
