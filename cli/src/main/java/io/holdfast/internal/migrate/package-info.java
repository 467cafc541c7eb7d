/** Drains a running ActiveMQ Classic or Artemis, through the user's own client. */
@NullMarked
package io.holdfast.internal.migrate;

import org.jspecify.annotations.NullMarked;
