/** Queues, topics, dispatch and transactions on one Store. Callers get futures, and the Store is called on worker threads. */
@NullMarked
package io.holdfast.internal.broker;

import org.jspecify.annotations.NullMarked;
