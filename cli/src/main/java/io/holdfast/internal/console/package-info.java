/** The web page and the Prometheus metrics of {@code holdfast console}. */
@NullMarked
package io.holdfast.internal.console;

import org.jspecify.annotations.NullMarked;
