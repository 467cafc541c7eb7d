/**
 * All that one epoch owns, wired in MasterEpoch: commits, the inbox, grants, timers and clean-up. May use dispatch,
 * topics, memory, request and the store. Runs on the writer, reader, inbox, timers, bodies, proxies and nodes threads.
 */
@NullMarked
package io.holdfast.internal.master;

import org.jspecify.annotations.NullMarked;
