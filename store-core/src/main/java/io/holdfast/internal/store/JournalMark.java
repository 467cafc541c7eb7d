package io.holdfast.internal.store;

import io.holdfast.internal.text.Text;

/**
 * Says that a database is incomplete without the journal of that node.
 *
 * @param token which that journal knows, and no earlier copy of it
 */
public record JournalMark(String nodeName, String token) {
    public String describe() {
        return "node '%s' has writes in its journalDirectory that the database does not have yet"
                .formatted(Text.printable(nodeName));
    }
}
