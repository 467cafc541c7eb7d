package io.holdfast.internal.request;

import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeText;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.InboxEntry;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * An AdminTask for the master of one epoch. docs/internals/formats.md describes its stored form.
 *
 * @param notAfter by the Store's clock; past that time the operator has been told that nothing was done
 */
public record AdminRequest(String id, long epoch, long notAfter, AdminTask task) {
    private static final int VERSION = 2;

    public InboxEntry toEntry() {
        DestinationName destination = task.destination();
        return new InboxEntry.Admin(Bytes.wrap(Encoding.of(out -> {
            out.writeByte(VERSION);
            writeText(out, id);
            out.writeLong(epoch);
            out.writeLong(notAfter);
            writeText(out, task.verb().name());
            writeText(out, destination == null ? "" : destination.key());
            writeText(out, task.selector());
            writeText(out, task.messageId());
            out.writeLong(task.sequence());
            out.writeLong(task.through());
            writeText(out, task.target());
        })));
    }

    /** Returns nothing for a request that this release cannot read. */
    public static Optional<AdminRequest> in(InboxEntry.Admin entry) {
        ByteBuffer in = ByteBuffer.wrap(entry.content().array());
        try {
            return in.get() == VERSION
                    ? Optional.of(new AdminRequest(readText(in), in.getLong(), in.getLong(), taskIn(in)))
                    : Optional.empty();
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    private static AdminTask taskIn(ByteBuffer in) {
        AdminTask.Verb verb = AdminTask.Verb.valueOf(readText(in));
        String key = readText(in);
        DestinationName destination = key.isEmpty() ? null : DestinationName.ofKey(key);
        return new AdminTask(verb, destination, readText(in), readText(in), in.getLong(), in.getLong(), readText(in));
    }
}
