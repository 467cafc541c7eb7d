/** The one administration API. The command line, the console and the MBeans are its faces. Its calls block. */
@NullMarked
package io.holdfast.internal.admin;

import org.jspecify.annotations.NullMarked;
