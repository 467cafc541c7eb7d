/**
 * A node's role on a store, and its way to the master: direct, or through the inbox and grants. RemoteMaster is a
 * standby's end of that way, and NodeProxies is the master's end. May use master and what lies below. Node, StoreAccess
 * and ClientIds block the application's thread; the other classes return futures. Runs also on the grants, proxies and
 * nodes threads.
 */
@NullMarked
package io.holdfast.internal.node;

import org.jspecify.annotations.NullMarked;
