package io.holdfast.internal.request;

import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeText;

import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.message.Thrown;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.SubscriptionCodec;
import io.holdfast.internal.request.ConsumerReport.Call;
import io.holdfast.internal.request.ConsumerReport.Close;
import io.holdfast.internal.request.ConsumerReport.Demand;
import io.holdfast.internal.request.ConsumerReport.Item;
import io.holdfast.internal.request.ConsumerReport.Release;
import io.holdfast.internal.request.ConsumerReport.Return;
import io.holdfast.internal.request.ConsumerReport.Withdrawal;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The stored form of a ConsumerReport. docs/internals/formats.md describes it. */
public final class ReportCodec {
    private ReportCodec() {}

    public static InboxEntry encode(ConsumerReport report) {
        return new InboxEntry.Report(Bytes.wrap(Encoding.of(out -> {
            out.writeLong(report.epoch());
            out.writeLong(report.generation());
            out.writeLong(report.serial());
            writeText(out, report.nodeName());
            out.writeLong(report.seen());
            out.writeInt(report.held().size());
            for (long grant : report.held()) {
                out.writeLong(grant);
            }
            out.writeInt(report.items().size());
            for (Item item : report.items()) {
                write(out, item);
            }
        })));
    }

    private static void start(DataOutputStream out, char kind, long id) throws IOException {
        out.writeByte(kind);
        out.writeLong(id);
    }

    private static void write(DataOutputStream out, Item item) throws IOException {
        if (item instanceof Demand demand) {
            start(out, 'D', demand.consumer());
            out.writeLong(demand.credit());
            out.writeLong(demand.registration());
            writeText(out, demand.destination().key());
            writeText(out, demand.selector());
            out.writeBoolean(demand.exclusive());
            out.writeLong(demand.needed());
            out.writeLong(demand.limit());
            out.writeBoolean(demand.noWait());
        } else if (item instanceof Withdrawal withdrawal) {
            start(out, 'W', withdrawal.credit());
            out.writeLong(withdrawal.shown());
        } else if (item instanceof Close close) {
            start(out, 'C', close.consumer());
        } else if (item instanceof Return back) {
            start(out, 'B', back.grant());
            writeText(out, back.outcome().name());
            writeText(out, back.reason());
            write(out, back.failure());
        } else if (item instanceof ConsumerReport.Register register) {
            start(out, 'R', register.id());
            SharedFields.write(out, register.registration());
            out.writeBoolean(register.confirmed());
        } else if (item instanceof Release release) {
            start(out, 'E', release.registration());
        } else if (item instanceof Call call) {
            write(out, call.id(), call.question());
        }
    }

    private static void write(DataOutputStream out, long id, Question question) throws IOException {
        if (question instanceof Question.Claim claim) {
            start(out, 'm', id);
            write(out, claim.position());
        } else if (question instanceof Question.Browse browse) {
            start(out, 'b', id);
            write(out, browse.after());
            writeText(out, browse.selector());
        } else if (question instanceof Question.Unsubscribe unsubscribe) {
            start(out, 'u', id);
            Encoding.writeBytes(out, SubscriptionCodec.encode(unsubscribe.subscription()));
        } else {
            start(out, 'c', id);
        }
    }

    private static void write(DataOutputStream out, Position at) throws IOException {
        writeText(out, at.destination().key());
        out.writeByte(at.lane());
        out.writeLong(at.sequence());
    }

    /** Returns nothing if the bytes are of a later release. */
    public static Optional<ConsumerReport> decode(InboxEntry.Report entry) {
        return SharedFields.read(
                entry.content(),
                in -> new ConsumerReport(
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        readText(in),
                        in.getLong(),
                        Encoding.readList(in, ByteBuffer::getLong),
                        Encoding.readList(in, ReportCodec::item)));
    }

    private static Item item(ByteBuffer in) {
        byte kind = in.get();
        long id = in.getLong();
        return switch (kind) {
            case 'D' ->
                new Demand(
                        id,
                        in.getLong(),
                        in.getLong(),
                        SharedFields.destination(in),
                        readText(in),
                        in.get() != 0,
                        in.getLong(),
                        in.getLong(),
                        in.get() != 0);
            case 'W' -> new Withdrawal(id, in.getLong());
            case 'C' -> new Close(id);
            case 'B' -> new Return(id, ConsumerReport.Outcome.valueOf(readText(in)), readText(in), failure(in));
            case 'R' -> new ConsumerReport.Register(id, SharedFields.registration(in), in.get() != 0);
            case 'E' -> new Release(id);
            case 'm' -> new Call(id, new Question.Claim(position(in)));
            case 'b' -> new Call(id, new Question.Browse(position(in), readText(in)));
            case 'u' -> new Call(id, new Question.Unsubscribe(SharedFields.subscription(in)));
            case 'c' -> new Call(id, new Question.CatchUp());
            default -> throw SharedFields.unknownKind();
        };
    }

    private static Position position(ByteBuffer in) {
        return new Position(SharedFields.destination(in), in.get(), in.getLong());
    }

    private static void write(DataOutputStream out, @Nullable DeliveryFailure failure) throws IOException {
        out.writeBoolean(failure != null);
        if (failure != null) {
            writeText(out, failure.node());
            out.writeLong(failure.at());
            Thrown thrown = failure.thrown();
            out.writeBoolean(thrown != null);
            if (thrown != null) {
                writeText(out, thrown.type());
                writeText(out, thrown.message());
                writeText(out, thrown.stack());
            }
        }
    }

    private static @Nullable DeliveryFailure failure(ByteBuffer in) {
        return in.get() == 0
                ? null
                : new DeliveryFailure(
                        readText(in),
                        in.getLong(),
                        in.get() == 0 ? null : new Thrown(readText(in), readText(in), readText(in)));
    }
}
