/** What an operator asks of a master through the inbox, and what the master answers in the Register. */
@NullMarked
package io.holdfast.internal.order;

import org.jspecify.annotations.NullMarked;
