package io.holdfast.internal.model;

import static java.util.Objects.requireNonNullElse;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/** The stored form of an InboxEntry. docs/internals/formats.md describes it. */
public final class InboxEntryCodec {
    private static final int VERSION = 1;
    private static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final BranchId NO_BRANCH = new BranchId(-1, Bytes.EMPTY, Bytes.EMPTY);

    private InboxEntryCodec() {}

    public static Bytes encode(InboxEntry entry) {
        if (entry instanceof InboxEntry.Decision decision) {
            Branch branch = decision.branch().withoutNonPersistentConsumed();
            return frame(decision.committed() ? 'C' : 'R', branch.id().toString(), BranchCodec.encode(branch));
        }
        if (entry instanceof InboxEntry.Subscribe subscribe) {
            return frame(
                    'U', "", SubscriptionCodec.encode(subscribe.subscription()).array());
        }
        if (entry instanceof InboxEntry.Admin request) {
            return frame('O', "", request.content().array());
        }
        if (entry instanceof InboxEntry.Remember remember) {
            return frame('K', "", ImportCodec.encode(remember));
        }
        if (entry instanceof InboxEntry.Restore restore) {
            return frame('B', restore.branch().id().toString(), ImportCodec.encode(restore));
        }
        if (entry instanceof InboxEntry.Report report) {
            return frame('D', "", report.content().array());
        }
        if (entry instanceof InboxEntry.Prepared prepared) {
            return frame('P', prepared.branch().toString(), withGrants(prepared.grants(), new byte[0]));
        }
        byte[] sends = BranchCodec.encode(new Branch(NO_BRANCH, "", 0, entry.carried(), List.of()));
        return entry.grants().isEmpty() ? frame('S', "", sends) : frame('G', "", withGrants(entry.grants(), sends));
    }

    private static byte[] withGrants(List<Long> grants, byte[] rest) {
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + Long.BYTES * grants.size() + rest.length)
                .putInt(grants.size());
        grants.forEach(out::putLong);
        return out.put(rest).array();
    }

    private static InboxEntry.Send consumingIn(byte[] contents) {
        ByteBuffer in = ByteBuffer.wrap(contents);
        List<Long> grants = Encoding.readList(in, ByteBuffer::getLong);
        byte[] sends = Arrays.copyOfRange(contents, in.position(), contents.length);
        return new InboxEntry.Send(BranchCodec.decode(NO_BRANCH, "", 0, sends).adds(), grants);
    }

    private static Bytes frame(char kind, String branchId, byte[] contents) {
        byte[] xid = Bytes.utf8(branchId).array();
        ByteBuffer out = ByteBuffer.allocate(2 + Short.BYTES + xid.length + contents.length + CHECKSUM_BYTES);
        out.put((byte) VERSION)
                .put((byte) kind)
                .putShort((short) xid.length)
                .put(xid)
                .put(contents);
        return Bytes.wrap(out.putInt(checksum(out.array())).array());
    }

    private static int checksum(byte[] bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, 0, bytes.length - CHECKSUM_BYTES);
        return (int) sum.getValue();
    }

    /** A Decision comes back with only what the master needs: no node, time, or mark of an operator. */
    public static InboxEntry decode(Bytes stored) {
        byte[] bytes = stored.array();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length > 0 && in.get() != VERSION) {
            return new InboxEntry.Unreadable("It has format %s and this release reads %s".formatted(bytes[0], VERSION));
        }
        if (bytes.length < 2 * CHECKSUM_BYTES || in.getInt(bytes.length - CHECKSUM_BYTES) != checksum(bytes)) {
            return new InboxEntry.Unreadable("Its checksum is wrong");
        }
        try {
            byte kind = in.get();
            byte[] xid = new byte[Short.toUnsignedInt(in.getShort())];
            in.get(xid);
            byte[] contents = Arrays.copyOfRange(bytes, in.position(), bytes.length - CHECKSUM_BYTES);
            Supplier<BranchId> id = () -> BranchId.parse(new String(xid, StandardCharsets.UTF_8));
            return switch (kind) {
                case 'S' ->
                    new InboxEntry.Send(
                            BranchCodec.decode(NO_BRANCH, "", 0, contents).adds());
                case 'C', 'R' ->
                    new InboxEntry.Decision(BranchCodec.decode(id.get(), "", 0, contents), kind == 'C', false);
                case 'G' -> consumingIn(contents);
                case 'P' ->
                    new InboxEntry.Prepared(
                            id.get(), Encoding.readList(ByteBuffer.wrap(contents), ByteBuffer::getLong));
                case 'D' -> new InboxEntry.Report(Bytes.wrap(contents));
                case 'U' -> new InboxEntry.Subscribe(SubscriptionCodec.decode(contents, Subscription.State.ACTIVE));
                case 'O' -> new InboxEntry.Admin(Bytes.wrap(contents));
                case 'K' -> ImportCodec.remember(contents);
                case 'B' -> ImportCodec.restore(id.get(), contents);
                default -> new InboxEntry.Unreadable("It is of a kind that this release does not know");
            };
        } catch (StoreException | IllegalArgumentException | BufferUnderflowException e) {
            return new InboxEntry.Unreadable(requireNonNullElse(e.getMessage(), "It ends too early"));
        }
    }
}
