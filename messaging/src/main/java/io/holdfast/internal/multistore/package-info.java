/** A node with several stores: placement, transactions across them, and their leases. */
@NullMarked
package io.holdfast.internal.multistore;

import org.jspecify.annotations.NullMarked;
