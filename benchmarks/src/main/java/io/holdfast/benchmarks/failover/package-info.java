/** A pair of node processes under load, the faults that befall them, and the account of their messages. */
@NullMarked
package io.holdfast.benchmarks.failover;

import org.jspecify.annotations.NullMarked;
