/** Holdfast's public Jakarta Messaging types: the connection factory, the destinations and the MessageStore. */
@NullMarked
package io.holdfast.jms;

import org.jspecify.annotations.NullMarked;
