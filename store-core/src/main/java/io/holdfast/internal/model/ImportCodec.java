package io.holdfast.internal.model;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The stored form of the InboxEntries that only an import makes. docs/internals/formats.md describes it. */
public final class ImportCodec {
    private ImportCodec() {}

    public static byte[] encode(InboxEntry.Remember remember) {
        return Encoding.of(out -> {
            for (Change.DedupKey key : remember.keys()) {
                Encoding.writeText(out, key.key());
                out.writeLong(key.window().toMillis());
            }
        });
    }

    /** Throws {@link BufferUnderflowException} if the bytes end too early. */
    public static InboxEntry.Remember remember(byte[] contents) {
        ByteBuffer in = ByteBuffer.wrap(contents);
        List<Change.DedupKey> keys = new ArrayList<>();
        while (in.hasRemaining()) {
            keys.add(new Change.DedupKey(Encoding.readText(in), Duration.ofMillis(in.getLong())));
        }
        return new InboxEntry.Remember(keys);
    }

    static byte[] encode(InboxEntry.Restore restore) {
        Branch branch = restore.branch();
        return Encoding.of(out -> {
            Encoding.writeText(out, branch.nodeName());
            out.writeLong(branch.preparedAt());
            out.writeInt(restore.held().size());
            out.write(BranchCodec.encode(branch.with(restore.carried(), List.of())));
        });
    }

    static InboxEntry.Restore restore(BranchId id, byte[] contents) {
        ByteBuffer in = ByteBuffer.wrap(contents);
        String nodeName = Encoding.readText(in);
        long preparedAt = in.getLong();
        int held = in.getInt();
        Branch whole = BranchCodec.decode(
                id, nodeName, preparedAt, Arrays.copyOfRange(contents, in.position(), contents.length));
        List<Change.Add> all = whole.adds();
        if (held < 0 || held > all.size()) {
            throw new IllegalArgumentException("It holds more messages than it has");
        }
        return new InboxEntry.Restore(whole.with(all.subList(held, all.size()), List.of()), all.subList(0, held));
    }
}
