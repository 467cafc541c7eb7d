package io.holdfast.internal.model;

import static io.holdfast.internal.model.Encoding.readBytes;
import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeBytes;
import static io.holdfast.internal.model.Encoding.writeText;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a Branch's contents. docs/internals/formats.md describes it. */
public final class BranchCodec {
    private static final int VERSION = 1;
    private static final int MAX_ENTRY_OVERHEAD = 3 * DestinationName.MAX_LENGTH + 400;

    private BranchCodec() {}

    public static byte[] encode(Branch branch) {
        // The weight is seldom less than the length, and a buffer that doubles takes three times the room.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(
                Math.toIntExact(512 + Change.prepare(branch).weight()));
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeInt(branch.adds().size());
            for (Change.Add add : branch.adds()) {
                write(out, add.destination());
                write(out, add.envelope());
                writeText(out, add.publisher());
                writeText(out, add.dedupKey());
                out.writeLong(add.sequence());
                out.writeInt(add.deliveryCount());
            }
            out.writeInt(branch.consumed().size());
            for (Branch.Consumed consumed : branch.consumed()) {
                MessageRef ref = consumed.ref();
                write(out, ref.destination());
                out.writeByte(ref.lane());
                out.writeLong(ref.sequence());
                writeOptional(out, ref.stagedBodyId());
                out.writeLong(ref.timerAt());
                out.writeInt(consumed.deliveryCount());
            }
            write(out, branch.multiStore());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Returns a length that the encoding does not exceed, without encoding. */
    public static long maxLength(Branch branch) {
        MultiStoreTransaction multiStore = branch.multiStore();
        long entries = branch.messageCount()
                + 1L
                + (multiStore == null ? 0 : 1 + multiStore.others().size());
        return Change.prepare(branch).weight() + entries * MAX_ENTRY_OVERHEAD;
    }

    private static void write(DataOutputStream out, DestinationName destination) throws IOException {
        out.writeByte(destination.kind().code());
        writeText(out, destination.name());
    }

    private static void write(DataOutputStream out, Envelope envelope) throws IOException {
        writeText(out, envelope.messageId());
        out.writeByte(envelope.priority());
        out.writeLong(envelope.sentAt());
        out.writeLong(envelope.dueAt());
        out.writeLong(envelope.expiresAt());
        writeOptional(out, envelope.groupKey());
        writeBytes(out, envelope.headers());
        writeOptional(out, envelope.stagedBodyId());
        out.writeInt(envelope.body().length());
        if (envelope.body() instanceof Body.Inline inline) {
            out.write(inline.bytes().array());
        }
        out.writeBoolean(envelope.persistent());
    }

    private static void write(DataOutputStream out, @Nullable MultiStoreTransaction multiStore) throws IOException {
        writeOptional(out, multiStore == null ? null : multiStore.id());
        if (multiStore != null) {
            writeText(out, multiStore.decider());
            writeText(out, String.join(" ", multiStore.others()));
            writeOptional(
                    out, multiStore.xid() == null ? null : multiStore.xid().toString());
        }
    }

    private static void writeOptional(DataOutputStream out, @Nullable String text) throws IOException {
        writeText(out, text == null ? "" : text);
    }

    /** Throws a {@link StoreException} of kind {@code DAMAGED} if the bytes cannot be read. */
    public static Branch decode(BranchId id, String nodeName, long preparedAt, byte[] contents) {
        ByteBuffer in = ByteBuffer.wrap(contents);
        try {
            int version = in.get();
            if (version != VERSION) {
                throw new IllegalArgumentException(
                        "it has format %s and this release reads %s; upgrade this node".formatted(version, VERSION));
            }
            List<Change.Add> adds = new ArrayList<>();
            for (int left = in.getInt(); left > 0; left--) {
                adds.add(new Change.Add(
                        destination(in), envelope(in), readText(in), readText(in), in.getLong(), in.getInt()));
            }
            List<Branch.Consumed> consumed = new ArrayList<>();
            for (int left = in.getInt(); left > 0; left--) {
                MessageRef ref =
                        new MessageRef(destination(in), in.get(), in.getLong(), optional(in), in.getLong(), true);
                consumed.add(new Branch.Consumed(ref, in.getInt()));
            }
            MultiStoreTransaction multiStore = multiStore(in);
            if (in.hasRemaining()) {
                throw new IllegalArgumentException("bytes are left over at its end");
            }
            return new Branch(id, nodeName, preparedAt, adds, consumed, Branch.State.PREPARED, multiStore);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            String reason = requireNonNullElse(e.getMessage(), "it ends too early");
            throw new StoreException(StoreException.Kind.DAMAGED, "Branch " + id + " cannot be read: " + reason, e);
        }
    }

    private static @Nullable MultiStoreTransaction multiStore(ByteBuffer in) {
        String id = optional(in);
        if (id == null) {
            return null;
        }
        String decider = readText(in);
        List<String> others = List.of(readText(in).split(" "));
        String xid = optional(in);
        return new MultiStoreTransaction(id, decider, others, xid == null ? null : BranchId.parse(xid));
    }

    private static DestinationName destination(ByteBuffer in) {
        return new DestinationName(DestinationName.Kind.ofCode((char) in.get()), readText(in));
    }

    private static Envelope envelope(ByteBuffer in) {
        return new Envelope(
                readText(in),
                in.get(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                optional(in),
                readBytes(in),
                body(in),
                in.get() != 0);
    }

    private static Body body(ByteBuffer in) {
        String stagedId = optional(in);
        return stagedId == null ? new Body.Inline(readBytes(in)) : new Body.Staged(stagedId, in.getInt());
    }

    private static @Nullable String optional(ByteBuffer in) {
        String text = readText(in);
        return text.isEmpty() ? null : text;
    }
}
