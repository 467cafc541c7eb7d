/** Ordered keys and values in a log of segments, with an index on disk. docs/journal.md gives the format. */
@NullMarked
package io.holdfast.internal.log;

import org.jspecify.annotations.NullMarked;
