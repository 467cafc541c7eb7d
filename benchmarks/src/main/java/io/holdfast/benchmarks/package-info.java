/** The entry to the benchmarks, and what they share. */
@NullMarked
package io.holdfast.benchmarks;

import org.jspecify.annotations.NullMarked;
