/** The MBeans of a node, its stores and their destinations. docs/monitoring.md lists them. */
@NullMarked
package io.holdfast.internal.jmx;

import org.jspecify.annotations.NullMarked;
