/** A shop that takes orders and ships them. */
@NullMarked
package io.holdfast.example;

import org.jspecify.annotations.NullMarked;
