/** The Store on a file journal, alone or in front of a database. docs/journal.md describes both. */
@NullMarked
package io.holdfast.internal.journal;

import org.jspecify.annotations.NullMarked;
