/**
 * Limits that follow the free disk space, and the log of slow store calls. May use store, work and settings. Runs on the
 * caller's thread.
 */
@NullMarked
package io.holdfast.internal.limit;

import org.jspecify.annotations.NullMarked;
