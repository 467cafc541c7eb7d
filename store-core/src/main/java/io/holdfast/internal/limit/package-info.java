/** Limits on what a node stores, and on how long its Store may take unremarked. */
@NullMarked
package io.holdfast.internal.limit;

import org.jspecify.annotations.NullMarked;
