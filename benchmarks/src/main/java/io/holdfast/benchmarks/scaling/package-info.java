/** Throughput against the number of stores and nodes. */
@NullMarked
package io.holdfast.benchmarks.scaling;

import org.jspecify.annotations.NullMarked;
