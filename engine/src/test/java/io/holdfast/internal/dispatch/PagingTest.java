package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.numbers;
import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.internal.dispatch.QueueFixture.consumer;
import static io.holdfast.internal.dispatch.Request.EMPTY;
import static io.holdfast.internal.dispatch.Request.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.dispatch.QueueFixture.Call;
import io.holdfast.internal.model.Bytes;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A queue keeps a bounded part of its backlog in memory, and reads the rest in pages. */
class PagingTest {
    private final QueueFixture orders = new QueueFixture();

    private static final int ROW_BYTES = text("1000").envelope().weight();

    @Test
    void aBacklogIsReadOnceInPagesAndOnlyAsItIsNeeded() {
        orders.sendNumbers(1500);
        orders.crash();

        orders.acknowledge(orders.receive());
        assertThat(orders.rowsRead).isBetween(PageReader.PAGE, 2 * PageReader.PAGE);

        assertThat(orders.drain()).isEqualTo(numbers(1500).subList(1, 1500));
        assertThat(orders.rowsRead).isEqualTo(1500);
        assertThat(orders.count(Call.READ_PAGE))
                .as("one for each empty priority, and the pages")
                .isLessThanOrEqualTo(9 + 7);
        assertThat(orders.windowBytes()).isZero();
    }

    @Test
    void theNextPageIsAskedForWhileHalfOfOneIsLeft() {
        orders.sendNumbers(600);
        orders.receive();
        orders.stall(Call.READ_PAGE);
        int pages = orders.count(Call.READ_PAGE);

        IntStream.range(1, PageReader.PAGE / 2).forEach(i -> orders.receive());
        assertThat(orders.count(Call.READ_PAGE)).isEqualTo(pages);

        assertThat(orders.receive().outcome()).isEqualTo("129");
        assertThat(orders.receive().outcome()).isEqualTo("130");
        assertThat(orders.count(Call.READ_PAGE)).isEqualTo(pages + 1);
    }

    @Test
    void consumersThatKeepUpCauseNoRead() {
        orders.receiveNoWait();
        orders.sendNumbers(100);

        assertThat(orders.drain()).isEqualTo(numbers(100));
        assertThat(orders.count(Call.READ_PAGE)).isZero();
    }

    @Test
    void ofABurstTwoPagesStayInMemoryAndTheRestIsReadBack() {
        orders.receiveNoWait();
        orders.sendNumbers(1000);
        assertThat(orders.windowBytes()).isLessThanOrEqualTo(2L * PageReader.PAGE * ROW_BYTES);

        assertThat(orders.drain()).isEqualTo(numbers(1000));
        assertThat(orders.rowsRead).isEqualTo(1000 - 2 * PageReader.PAGE);
    }

    @Test
    void largeMessagesAreBoundedByTheirBytes() {
        Bytes body = Bytes.wrap(new byte[1 << 20]);
        orders.receiveNoWait();
        orders.send(numbers(12).stream().map(number -> text(number).withBody(body)));
        assertThat(orders.windowBytes()).isBetween(4L << 20, 5L << 20);

        for (String number : numbers(12)) {
            assertThat(orders.receive().outcome()).isEqualTo(number);
            assertThat(orders.windowBytes()).isLessThan(5L << 20);
        }
        assertThat(orders.rowsRead).as("no row is read in vain").isEqualTo(8);
    }

    @Test
    void aSelectorSearchesADeepBacklogWithoutKeepingIt() {
        orders.send(numbers(1500).stream().map(number -> text(number).nonPersistent()));

        assertThat(orders.drain(consumer("text = '1500'"))).containsExactly("1500");
        assertThat(orders.windowBytes()).isZero();
        assertThat(orders.count(Call.READ_PAGE)).isEqualTo(6);
    }

    @Test
    void whatArrivesDuringAReadFollowsItWithoutAnotherRead() {
        orders.send("a");
        orders.stall(Call.READ_PAGE);
        Request first = orders.receive();
        orders.send("b", "c");
        assertThat(orders.windowBytes()).isPositive();
        orders.resume(Call.READ_PAGE);

        assertThat(first.outcome()).isEqualTo("a");
        assertThat(orders.drain()).containsExactly("b", "c");
        assertThat(orders.count(Call.READ_PAGE)).isOne();
        assertThat(orders.windowBytes()).isZero();
    }

    @Test
    void moreThanAPageThatArrivesDuringAReadIsNotKeptAndNotLost() {
        orders.send("first");
        orders.stall(Call.READ_PAGE);
        orders.receive();
        orders.sendNumbers(PageReader.PAGE + 1);
        assertThat(orders.windowBytes()).isZero();
        orders.resume(Call.READ_PAGE);

        assertThat(orders.drain()).isEqualTo(numbers(PageReader.PAGE + 1));
    }

    @Test
    void aSlowReadDoesNotBringBackWhatWasConsumedMeanwhile() {
        orders.send("a", "b");
        Request first = orders.receive();
        orders.stall(Call.READ_PAGE);
        Request picky = orders.receiveNoWait(consumer("text = 'a'"));
        orders.acknowledge(first);
        orders.resume(Call.READ_PAGE);

        assertThat(picky.outcome()).isEqualTo(EMPTY);
    }

    @Test
    void anEvictedWindowIsReadAgainInOrder() {
        orders.send("a", "b", "c");
        orders.receive();

        orders.evictWindows();

        assertThat(orders.windowBytes()).isZero();
        assertThat(orders.drain()).containsExactly("b", "c");
    }

    @Test
    void aPageThatWasAskedForBeforeAnEvictionSkipsNothing() {
        orders.sendNumbers(400);
        orders.receive();
        orders.stall(Call.READ_PAGE);
        IntStream.range(1, 200).forEach(i -> orders.receive());

        orders.evictWindows();
        orders.resume(Call.READ_PAGE);

        assertThat(orders.drain()).isEqualTo(numbers(400).subList(200, 400));
    }

    @Test
    void aWindowThatNobodyUsesBetweenTwoTidyingsGivesItsMemoryBack() {
        orders.send("a", "b", "c");
        orders.receive();
        orders.queue.tidy();
        orders.receive();
        orders.queue.tidy();
        assertThat(orders.windowBytes()).isPositive();

        orders.queue.tidy();

        assertThat(orders.windowBytes()).isZero();
        assertThat(orders.drain()).containsExactly("c");
    }

    @Test
    void selectorsThatComeAndGoDoNotPileUpWindows() {
        orders.send(text("a").nonPersistent());
        for (String number : numbers(100)) {
            QueueConsumer brief = consumer("text <> '" + number + "'");
            orders.queue.undeliver(orders.receive(brief).message.withDeliveryCount(0));
            brief.close();
        }

        assertThat(orders.windowBytes()).isEqualTo(64L * text("a").envelope().weight());
    }

    @Test
    void aNewWindowIsSparedThePrioritiesThatAreKnownToBeEmpty() {
        orders.send("a");
        orders.crash();
        orders.receive();
        int pages = orders.count(Call.READ_PAGE);

        assertThat(orders.receiveNoWait(consumer("text = 'b'")).outcome()).isEqualTo(EMPTY);
        assertThat(orders.count(Call.READ_PAGE)).isEqualTo(pages + 1);
    }

    @Test
    void whenMemoryIsShortPagesShrinkButNotThoseOfASearch() {
        Bytes body = Bytes.wrap(new byte[10_000]);
        orders.crowdTheBudget();
        orders.send(
                numbers(500).stream().map(number -> text(number).nonPersistent().withBody(body)));

        assertThat(orders.receiveNoWait(consumer("text = 'none'")).outcome()).isEqualTo(EMPTY);
        assertThat(orders.count(Call.READ_PAGE)).isEqualTo(3);

        orders.rowsRead = 0;
        assertThat(orders.drain()).isEqualTo(numbers(500));
        assertThat(orders.rowsRead).as("no row is read in vain").isEqualTo(500);
    }

    @Test
    void aMessageThatIsReturnedFromBeyondTheWindowDoesNotJumpTheQueue() {
        orders.send(numbers(600).stream().map(number -> text(number).nonPersistent()));
        orders.receive();
        orders.queue.claims().putBack(orders.find(true, 600).join().waiting().get(0));
        orders.stall(Call.READ_PAGE);

        assertThat(orders.drain()).endsWith("256", WAITING);
    }
}
