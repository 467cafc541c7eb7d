/** Holdfast beside ActiveMQ Classic and Artemis, through the standard API alone. */
@NullMarked
package io.holdfast.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
