/** Which of several stores a destination is in, and which node is to master each. It does no I/O. */
@NullMarked
package io.holdfast.internal.routing;

import org.jspecify.annotations.NullMarked;
