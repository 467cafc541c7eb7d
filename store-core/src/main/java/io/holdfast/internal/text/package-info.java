/** Text as it is shown to people. */
@NullMarked
package io.holdfast.internal.text;

import org.jspecify.annotations.NullMarked;
