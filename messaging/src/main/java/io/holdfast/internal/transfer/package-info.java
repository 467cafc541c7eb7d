/** Export and import. docs/export-format.md describes the file. */
@NullMarked
package io.holdfast.internal.transfer;

import org.jspecify.annotations.NullMarked;
