package io.holdfast.internal.model;

/**
 * An InboxEntry that waits for the master.
 *
 * @param content as it is stored
 */
public record InboxRow(String writer, long number, InboxEntry entry, Bytes content) {
    public static InboxRow of(String writer, long number, InboxEntry entry) {
        return new InboxRow(writer, number, entry, InboxEntryCodec.encode(entry));
    }

    /** Says whether this row stands for a {@link SendRow}. */
    public boolean isSendRow() {
        return writer.equals(SendRow.WRITER);
    }
}
