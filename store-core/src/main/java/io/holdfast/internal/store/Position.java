package io.holdfast.internal.store;

/** The key of an index row. */
public record Position(DestinationName destination, int lane, long sequence) {}
