package io.holdfast.internal.request;

import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeText;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchCodec;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The stored form of a Notice. docs/internals/formats.md describes it. */
public final class NoticeCodec {
    private NoticeCodec() {}

    public static Bytes encode(Notice notice) {
        return Bytes.wrap(Encoding.of(out -> {
            out.writeLong(notice.id());
            if (notice instanceof Notice.Lent lent) {
                out.writeByte(lent.carried() == null ? 'M' : 'N');
                out.writeLong(lent.consumer());
                out.writeLong(lent.index());
                out.writeInt(lent.count());
                if (lent.carried() != null) {
                    write(out, List.of(lent.carried()));
                }
            } else if (notice instanceof Notice.Registered registered) {
                out.writeByte('R');
                SharedFields.write(out, registered.registration());
            } else if (notice instanceof Notice.Page page) {
                out.writeByte('P');
                write(out, page.messages());
                out.writeByte(page.lane());
                out.writeLong(page.after());
            } else if (notice instanceof Notice.Failed failed) {
                out.writeByte('F');
                writeText(out, failed.kind().name());
                writeText(out, failed.reason());
            } else {
                out.writeByte('D');
            }
        }));
    }

    private static void write(DataOutputStream out, List<StoredMessage> messages) throws IOException {
        List<Change.Add> adds = messages.stream().map(Change.Add::as).toList();
        Encoding.writeBytes(out, Bytes.wrap(BranchCodec.encode(new Branch(BranchId.LOST, "", 0, adds, List.of()))));
    }

    /** Returns nothing if the bytes are damaged, or of a later release. */
    public static Optional<Notice> decode(Bytes stored) {
        return SharedFields.read(stored, in -> {
            long id = in.getLong();
            byte kind = in.get();
            return switch (kind) {
                case 'M', 'N' ->
                    new Notice.Lent(
                            id,
                            in.getLong(),
                            in.getLong(),
                            in.getInt(),
                            kind == 'M'
                                    ? null
                                    : messages(in).stream().findFirst().orElse(null));
                case 'R' -> new Notice.Registered(id, SharedFields.registration(in));
                case 'P' -> new Notice.Page(id, messages(in), in.get(), in.getLong());
                case 'F' -> new Notice.Failed(id, StoreException.Kind.valueOf(readText(in)), readText(in));
                case 'D' -> new Notice.Done(id);
                default -> throw SharedFields.unknownKind();
            };
        });
    }

    private static List<StoredMessage> messages(ByteBuffer in) {
        return BranchCodec.decode(BranchId.LOST, "", 0, Encoding.readBytes(in).array()).adds().stream()
                .map(add -> new StoredMessage(
                        add.destination(), add.sequence(), add.envelope(), add.deliveryCount(), false))
                .toList();
    }
}
