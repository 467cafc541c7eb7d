/** The message selector language of Jakarta Messaging 3.1, section 3.8.1, which docs/selectors.md describes. */
@NullMarked
package io.holdfast.internal.selector;

import org.jspecify.annotations.NullMarked;
