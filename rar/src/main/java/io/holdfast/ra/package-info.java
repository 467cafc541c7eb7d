/** The classes that an application server's configuration names. An application needs none of them. */
@NullMarked
package io.holdfast.ra;

import org.jspecify.annotations.NullMarked;
