package io.holdfast.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.message.Thrown;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxEntryCodec;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.ConsumerReport.Item;
import io.holdfast.testkit.Samples;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stored forms of what a node and its master tell each other. */
class GrantCodecsTest {
    private static final Subscription SUBSCRIPTION = new Subscription(
            "id",
            new Subscription.Key("client", "näme"),
            DestinationName.topic("news"),
            "size > 1",
            "publisher",
            true,
            Subscription.State.ACTIVE);
    private static final Position POSITION = new Position(Samples.ORDERS, Envelope.LOWEST_LANE, Long.MAX_VALUE);
    private static final long GRANT = ConsumerReport.grantsAfter(3) + 1;

    private static Stream<Registration> registrations() {
        return Stream.of(
                new Registration.ClientId("clïent"),
                new Registration.Temporary(DestinationName.queue(DestinationName.TEMPORARY_PREFIX + "1")),
                new Registration.Subscriber(SUBSCRIPTION, true),
                new Registration.Subscriber(SUBSCRIPTION, false));
    }

    static Stream<ConsumerReport> reports() {
        List<Item> items = new ArrayList<>(List.of(
                new ConsumerReport.Demand(1, 2, 0, Samples.ORDERS, "", true, 3, 4, false),
                new ConsumerReport.Demand(5, 6, 7, SUBSCRIPTION.topic(), "text = 'é'", false, 8, 9, true),
                new ConsumerReport.Withdrawal(10, 11),
                new ConsumerReport.Close(12),
                new ConsumerReport.Release(13),
                new ConsumerReport.Call(14, new Question.CatchUp()),
                new ConsumerReport.Call(15, new Question.Claim(POSITION)),
                new ConsumerReport.Call(16, new Question.Browse(POSITION, "size < 5")),
                new ConsumerReport.Call(17, new Question.Unsubscribe(SUBSCRIPTION))));
        Stream.of(ConsumerReport.Outcome.values())
                .forEach(outcome -> items.add(new ConsumerReport.Return(GRANT, outcome, "why", null)));
        for (Thrown thrown : new Thrown[] {null, new Thrown("Type", "no é", "at a\nat b")}) {
            items.add(new ConsumerReport.Return(
                    GRANT, ConsumerReport.Outcome.FAILED, "", new DeliveryFailure("b", 7, thrown)));
        }
        registrations()
                .forEach(registration ->
                        items.add(new ConsumerReport.Register(18, registration, items.size() % 2 == 0)));
        return Stream.of(
                new ConsumerReport(1, 2, 3, "", 4, List.of(), List.of()),
                new ConsumerReport(5, 6, 0, "nöde", GRANT, List.of(GRANT, 7L), items));
    }

    static Stream<Notice> notices() {
        StoredMessage stored = new StoredMessage(
                Samples.ORDERS,
                7,
                Samples.message("1", new Body.Staged("body", 20_000)).inGroup("g"),
                2,
                false);
        StoredMessage carried = new StoredMessage(
                Samples.ORDERS, 8, Samples.message("2").nonPersistent(new Body.Inline(Bytes.utf8("body"))), 1, false);
        return Stream.concat(
                registrations().map(registration -> new Notice.Registered(1, registration)),
                Stream.of(
                        new Notice.Lent(2, 3, 4, 5, null),
                        new Notice.Lent(6, 7, 8, 9, carried),
                        new Notice.Done(10),
                        new Notice.Page(11, List.of(), -1, 0),
                        new Notice.Page(12, List.of(stored, carried), 9, 13),
                        new Notice.Failed(14, StoreException.Kind.CONFLICT, "It is in use")));
    }

    static Stream<InboxEntry> entries() {
        return Stream.of(
                new InboxEntry.Send(List.of(), List.of(GRANT)),
                new InboxEntry.Send(Samples.adds(Samples.ORDERS, Samples.message("1")), List.of(GRANT, 2L)),
                new InboxEntry.Prepared(Samples.xid("x"), List.of(GRANT, 2L)),
                new InboxEntry.Report(Bytes.utf8("report")));
    }

    private static Stream<Bytes> beginningsOf(Bytes whole) {
        return IntStream.range(0, whole.length()).mapToObj(length -> Bytes.wrap(Arrays.copyOf(whole.array(), length)));
    }

    @ParameterizedTest
    @MethodSource("reports")
    void aReportIsReadWholeOrNotAtAll(ConsumerReport report) {
        InboxEntry.Report stored = (InboxEntry.Report) ReportCodec.encode(report);

        assertThat(ReportCodec.decode(stored)).contains(report);
        assertThat(beginningsOf(stored.content()))
                .allSatisfy(cut -> assertThat(ReportCodec.decode(new InboxEntry.Report(cut)))
                        .isEmpty());
    }

    @ParameterizedTest
    @MethodSource("notices")
    void aNoticeIsReadWholeOrNotAtAll(Notice notice) {
        Bytes stored = NoticeCodec.encode(notice);

        assertThat(NoticeCodec.decode(stored)).contains(notice);
        assertThat(beginningsOf(stored))
                .allSatisfy(cut -> assertThat(NoticeCodec.decode(cut)).isEmpty());
    }

    @ParameterizedTest
    @MethodSource("entries")
    void anInboxEntryIsReadWholeOrNotAtAll(InboxEntry entry) {
        Bytes stored = InboxEntryCodec.encode(entry);

        assertThat(InboxEntryCodec.decode(stored)).isEqualTo(entry);
        assertThat(beginningsOf(stored).map(InboxEntryCodec::decode))
                .hasOnlyElementsOfType(InboxEntry.Unreadable.class);
    }

    @Test
    void aNoticeOfAnUnknownKindIsNotRead() {
        byte[] stored = NoticeCodec.encode(new Notice.Done(1)).array().clone();
        stored[Long.BYTES] = '?';

        assertThat(NoticeCodec.decode(Bytes.wrap(stored))).isEmpty();
    }

    @Test
    void aReportWithAnItemOfAnUnknownKindIsNotRead() {
        ConsumerReport report = new ConsumerReport(1, 1, 0, "a", 0, List.of(), List.of(new ConsumerReport.Close(1)));
        byte[] stored = ((InboxEntry.Report) ReportCodec.encode(report))
                .content()
                .array()
                .clone();
        stored[stored.length - Long.BYTES - 1] = '?';

        assertThat(ReportCodec.decode(new InboxEntry.Report(Bytes.wrap(stored))))
                .isEmpty();
    }
}
