package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.DLQ;
import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.fail;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.BranchId;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** What the page shows, and what it changes. For the README's screenshot, add {@code -Dholdfast.test.chartPoints=60}. */
class ConsolePageTest extends PageCase {
    private static final String MARKUP = "<img src=x onerror=\"document.title='taken'\"><b>bold</b>";
    private static final Queue INVOICES = new HoldfastQueue("invoices");

    private final HoldfastConnectionFactory master = startNode("shop-1");

    private static void refuse(Message message) {
        throw new IllegalStateException("Invoice 7041 has a total of -1");
    }

    private static void timeOut(Message message) {
        throw new UncheckedIOException(
                "The tax service has not answered", new SocketTimeoutException("Read timed out"));
    }

    private static void holdOne(HoldfastConnectionFactory node) {
        assertThat(node.createContext(JMSContext.SESSION_TRANSACTED)
                        .createConsumer(ORDERS)
                        .receive(Traffic.TIMEOUT_MILLIS))
                .isNotNull();
    }

    private void makeDeadLetters(HoldfastConnectionFactory node, int count, Consumer<Message> listener) {
        send(master, INVOICES, numbers(count));
        fail(node, count, context -> context.createConsumer(INVOICES), listener);
    }

    private int depthOf(String queue) {
        return cli.json("browse", queue, "--limit", "1000").getAsJsonArray().size();
    }

    @Test
    void everyViewShowsTheStoreAndIsAccessibleAtBothSizes() throws IOException, XAException {
        HoldfastConnectionFactory standby = startNode("shop-2");
        HoldfastConnectionFactory batch =
                closing(cli.with("canBeMaster", "false").startNode("batch"));
        makeDeadLetters(standby, 12, ConsolePageTest::timeOut);
        makeDeadLetters(master, 2, ConsolePageTest::refuse);
        send(master, ORDERS, numbers(40));
        leaveInDoubt(master, "order 0", "reply");
        subscribe(batch, "audit");
        cli.output("pause", "invoices");
        Stream.of(master, standby, standby).forEach(ConsolePageTest::holdOne);
        openConsole();
        Random random = new Random(1);
        Queue payments = new HoldfastQueue("payments");
        await().atMost(Duration.ofMinutes(3)).ignoreExceptions().until(() -> {
            send(master, payments, numbers(1 + random.nextInt(40)));
            drain(master, payments);
            send(master, ORDERS, numbers(random.nextInt(4)));
            send(master, NEWS, numbers(random.nextInt(2)));
            return browser.find("polyline").getDomAttribute("points").split(" ", -1).length
                    >= Integer.getInteger("holdfast.test.chartPoints", 3);
        });

        browser.awaitText("#health", "shop-1 is master");
        browser.awaitText(
                ".nodes", "shop-1: master, release", "shop-2: standby, release", "batch: standby, never master");
        browser.awaitText(
                "#queue-rows",
                "shop-1: 1, with 1 in flight",
                "shop-2: 2, with 2 in flight",
                "audit on news",
                "paused",
                "no consumer");
        browser.awaitText(
                "#dead-rows tr",
                "12",
                "java.io.UncheckedIOException",
                "The tax service",
                "ConsolePageTest.timeOut",
                "on shop-2");
        browser.awaitText("#doubt-rows", "prepared", "Consumes 1 message from queue 'orders'");
        checkAtBothSizes("console");

        browser.click("#dead-rows", "Show");
        browser.awaitThat(() -> assertThat(browser.all("#message-rows tr")).hasSize(12));
        checkAtBothSizes("console-messages");

        browser.click("#message-rows", "ID:");
        browser.awaitText(
                "#message", "queue 'invoices'", "shop-2", "Caused by: java.net.SocketTimeoutException: Read timed out");
        checkAtBothSizes("console-message");

        browser.click("#message", "Delete");
        browser.awaitText("#question", "This deletes 1 message from queue 'DLQ'");
        checkAtBothSizes("console-question");
    }

    private static void checkAtBothSizes(String name) throws IOException {
        browser.resize(390, 844);
        browser.useColours("dark");
        browser.photograph(name + "-narrow");
        browser.assertAccessible();
        browser.resize(1280, 900);
        browser.useColours("light");
        browser.photograph(name);
        browser.assertAccessible();
    }

    @Test
    void aDeadLetterIsToldFromAnotherSubscriptionsCopy() {
        subscribe(master, "audit", "billing");
        send(master, NEWS, "story");
        fail(master, 1, context -> context.createSharedDurableConsumer(NEWS, "audit"), ConsolePageTest::refuse);
        fail(master, 1, context -> context.createSharedDurableConsumer(NEWS, "billing"), ConsolePageTest::timeOut);
        RunningConsole console = openConsole();
        openQueue("DLQ");

        browser.control("#message-rows tr", "'billing'", "ID:").click();
        browser.awaitText("#message", "'billing' on topic 'news'", "UncheckedIOException");
        browser.click("#message", "Close");
        browser.control("#message-rows tr", "'billing'", "Retry").click();

        browser.awaitText("#notice", "Retried 1 message");
        assertThat(drain(master, "billing")).containsExactly("story");
        assertThat(drain(master, "audit")).isEmpty();
        assertThat(cli.column("origin", "browse", "DLQ"))
                .singleElement()
                .asString()
                .contains("'audit'");
        assertThat(console.log())
                .containsPattern("127.0.0.1 asked to retry message ID:.* of queue 'DLQ': done, with 1 taken");
    }

    @Test
    void aDoubleClickRetriesOneMessageOrOneGroup() {
        makeDeadLetters(master, 3, ConsolePageTest::refuse);
        makeDeadLetters(master, 4, ConsolePageTest::timeOut);
        RunningConsole console = openConsole();

        clickTwice(browser.control("#dead-rows tr", "UncheckedIOException", "Retry"), "Retried 4 messages");
        assertThat(depthOf("DLQ")).isEqualTo(3);
        openQueue("DLQ");
        clickTwice(browser.control("#message-rows", "", "Retry"), "Retried 1 message ");

        assertThat(depthOf("DLQ")).isEqualTo(2);
        assertThat(browser.all("#message-rows tr")).hasSize(3);
        assertThat(console.log().lines()).hasSize(2);
    }

    /** The second click of a double click comes twice here: at once, and again when the page has changed under it. */
    private static void clickTwice(WebElement button, String notice) {
        Object place =
                browser.run("const box = arguments[0].getBoundingClientRect(); return [box.x + 5, box.y + 5]", button);
        new Actions(browser.driver).doubleClick(button).perform();
        browser.awaitText("#notice", notice);
        browser.awaitRefreshes();
        browser.run(
                "document.elementFromPoint(...arguments[0]).dispatchEvent(new MouseEvent('click', {bubbles: true, detail: 2}))",
                place);
        browser.awaitRefreshes();
        assertThat(browser.text("#notice")).contains(notice);
    }

    @Test
    void aRetryTakesAllThatMatchAndNoOthers() {
        makeDeadLetters(master, 130, ConsolePageTest::refuse);
        makeDeadLetters(master, 120, ConsolePageTest::timeOut);
        openConsole();

        browser.control("#dead-rows tr", "IllegalStateException", "Retry").click();
        browser.awaitText("#notice", "Retried 130 messages");
        openQueue("DLQ");
        browser.type("#search-text", "n >= 10");
        browser.awaitText("#list-note", "These are the first 100.");
        browser.click("#list-tools", "Retry matches");

        browser.awaitText("#notice", "Retried 110 messages");
        assertThat(depthOf("invoices")).isEqualTo(240);
        assertThat(depthOf("DLQ")).isEqualTo(10);
    }

    @Test
    void aQueueIsPausedMovedFromAndPurged() {
        send(master, ORDERS, numbers(10));
        RunningConsole console = openConsole();
        openQueue("orders");

        browser.click("#queue-tools", "Pause");
        browser.awaitText("#browsed", "paused");
        assertThat(drain(master, ORDERS)).isEmpty();

        browser.type("#search-text", "n < 3");
        browser.click("#list-tools", "Move matches");
        browser.type("#answer", "parked");
        browser.awaitText("#notice", "Moved 3 messages");
        assertThat(drain(master, new HoldfastQueue("parked"))).containsExactly("0", "1", "2");

        browser.type("#search-text", "");
        browser.click("#list-tools", "Purge");
        browser.awaitText("#question", "This deletes 7 messages from queue 'orders'");
        browser.press(Keys.ENTER);
        browser.click("#message-rows", "ID:");
        browser.click("#message", "Delete");
        browser.click("#question", "Delete 1 message");
        browser.awaitText("#message-rows tr", "Deleted");
        assertThat(cli.column("body", "browse", "orders")).containsExactly("4", "5", "6", "7", "8", "9");

        browser.click("#list-tools", "Purge");
        browser.awaitText("#question", "This deletes 6 messages");
        send(master, ORDERS, "late");
        browser.click("#question", "Delete 6 messages");
        browser.awaitText("#notice", "Deleted 6 messages");
        browser.click("#queue-tools", "Resume");
        browser.awaitText("#notice", "Resumed queue 'orders'");

        assertThat(drain(master, ORDERS)).containsExactly("late");
        assertThat(console.log()
                        .lines()
                        .map(line -> line.replaceFirst(".* asked to (\\w+) .*'orders'.*: done.*", "$1")))
                .containsExactly("pause", "move", "delete", "delete", "resume");
    }

    @Test
    void aSubscriptionThatIsPausedThroughItsTopicResumesTheTopic() {
        subscribe(master, "audit");
        send(master, NEWS, "story");
        cli.output("pause", "news", "--topic");
        assertThat(cli.attempt("resume", "audit", "--subscription").err()).contains("paused through its topic 'news'");
        openConsole();
        openQueue("audit");

        browser.click("#queue-tools", "Resume the topic");

        browser.awaitText("#notice", "Resumed topic 'news'");
        assertThat(drain(master, "audit")).containsExactly("story");
    }

    @Test
    void aBranchShowsItsWholeXidAndIsSettled() throws XAException {
        send(master, ORDERS, "first", "second");
        String committed =
                BranchId.of(leaveInDoubt(master, "c".repeat(64), "kept")).toString();
        String rolledBack = BranchId.of(leaveInDoubt(master, "r", "dropped")).toString();
        RunningConsole console = openConsole();

        browser.control("#doubt-rows tr", committed, "Commit").click();
        browser.awaitText("#question", committed, "This sends 1 message to queue 'orders'");
        browser.click("#question", "Commit");
        browser.awaitText("#notice", "committed by an operator");
        browser.control("#doubt-rows tr", rolledBack, "Roll back").click();
        browser.click("#question", "Roll back");
        browser.awaitText("#notice", "rolled back by an operator");
        browser.control("#doubt-rows tr", committed, "Forget").click();
        browser.click("#question", "Forget");
        browser.awaitText("#notice", "forgotten");

        assertThat(cli.column("xid", "xa", "list")).containsExactly(rolledBack);
        await().untilAsserted(
                        () -> assertThat(cli.column("body", "browse", "orders")).containsExactly("kept"));
        assertThat(drain(master, DLQ)).containsExactly("second");
        assertThat(console.log()).contains("asked to commit branch " + committed + ": done");
    }

    @Test
    void aReadOnlyTokenWithAPlusCanOnlyLook() throws IOException {
        String token = "look+only/0123456789==";
        makeDeadLetters(master, 1, ConsolePageTest::refuse);
        RunningConsole console = openConsole(
                "--read-token-file",
                Files.writeString(folder.resolve("read"), token).toString());

        browser.open(console.url.resolve("/?token=" + token));
        browser.awaitText("#health", "Read-only");
        openQueue("DLQ");
        browser.click("#message-rows", "ID:");
        browser.awaitText("#message", "IllegalStateException");

        assertThat(browser.all("button").stream().map(button -> button.getDomProperty("textContent")))
                .noneMatch(label -> label.matches("(Retry|Move|Delete|Purge|Pause).*"));
        assertThat(console.request("GET /?token=" + token, "Host: localhost")).startsWith("HTTP/1.1 200");
        for (String verb : "retry move count delete cancel pause resume commit rollback forget".split(" ", -1)) {
            assertThat(console.request(
                            "POST /api/" + verb + "?key=QDLQ", "Host: localhost", "Authorization: Bearer " + token))
                    .startsWith("HTTP/1.1 403");
        }
        assertThat(depthOf("DLQ")).isOne();
    }

    @Test
    void aPastedIdFindsItsMessageWhosePropertiesShowTypeAndWhiteSpace() throws JMSException {
        Queue queue = new HoldfastQueue(MARKUP);
        send(master, queue, numbers(300));
        Message message;
        try (JMSContext context = master.createContext()) {
            message = context.createTextMessage(MARKUP);
            message.setJMSCorrelationID("order 17's");
            message.setStringProperty("region", " EU\t\u00a0");
            message.setStringProperty("code", "5");
            message.setIntProperty("amount", 5);
            context.createProducer().send(queue, message);
        }
        openConsole();

        for (String pasted : List.of(
                message.getJMSMessageID(), " " + message.getJMSMessageID().substring(3) + " ", "order 17's")) {
            browser.click("#nav", "Queues");
            browser.type("#find-text", pasted);
            browser.awaitText("#message-rows", MARKUP, message.getJMSMessageID());
            assertThat(browser.all("#message-rows tr")).hasSize(1);
        }
        browser.click("#message-rows", "queue");
        browser.awaitText("#list-note", "These are the first 100.");
        browser.click("#list-note", "Show more");
        browser.awaitText("#list-note", "These are the first 200.");
        browser.type("#search-text", "n =");
        browser.awaitText("#list-note", "No stored message has that id", "selector");
        browser.type("#search-text", message.getJMSMessageID());
        browser.awaitText("#message-rows", MARKUP);
        browser.click("#message-rows", "ID:");

        browser.awaitText("#message", "\" EU\\t\\u{a0}\" String", "\"5\" String", "5 int", MARKUP);
        assertThat(browser.all("#message .spaces")).hasSize(1);
        assertThat(browser.all("img, td b:not(.number b), pre b")).isEmpty();
        assertThat(browser.driver.getTitle()).isEqualTo("Holdfast");
    }

    @Test
    void aNonPersistentBacklogShowsAndAStaleListSaysSo() {
        try (JMSContext context = master.createContext()) {
            Stream.of(numbers(7))
                    .forEach(text -> context.createProducer()
                            .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                            .send(ORDERS, text));
        }
        RunningConsole console = openConsole();
        browser.awaitText("#queue-rows", "orders", "7 non-persistent", "no consumer");
        openQueue("orders");
        browser.awaitText("#list-note", "7 non-persistent messages cannot be listed");
        browser.awaitRefreshes();
        assertThat(browser.text("#ages")).doesNotContain("changed");

        send(master, ORDERS, "stored");

        browser.awaitText("#ages", "The queue has changed since this list");
        browser.click("#list-age", "Reload");
        browser.awaitText("#message-rows", "stored");
        assertThat(console.log()).isEmpty();
        assertThat(cli.output("queues")).containsPattern("NON-PERSISTENT.*\\Rorders +1 .* 7 ");
    }

    @Test
    void aNonPersistentDeadLetterIsCountedAndRetried() {
        try (JMSContext context = master.createContext()) {
            context.createProducer()
                    .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                    .send(INVOICES, "fleeting");
        }
        fail(master, 1, context -> context.createConsumer(INVOICES), ConsolePageTest::refuse);
        openConsole();

        browser.awaitText("#nav", "Dead letters (1)");
        browser.awaitText("#dead-note", "DLQ has 1 non-persistent dead letter");
        browser.click("#dead-note", "DLQ");
        browser.click("#list-tools", "Retry all");

        browser.awaitText("#notice", "Retried 1 message");
        assertThat(drain(master, INVOICES)).containsExactly("fleeting");
    }

    @Test
    void oneAnswerNeverStandsForTwoQuestions() {
        send(master, ORDERS, numbers(3));
        openConsole();
        openQueue("orders");
        browser.control("#list-tools", "", "Purge");

        // The second click comes while the first is still counting.
        browser.run("[...document.querySelectorAll('#list-tools button')].reverse().forEach(button => button.click())");
        browser.awaitText("#notice", "Delete was not done");
        browser.type("#answer", "parked");

        browser.awaitText("#notice", "Moved 3 messages");
        assertThat(depthOf("parked")).isEqualTo(3);
    }

    @Test
    void theTokenLeavesTheAddressAndOutlivesAReload() {
        RunningConsole console = openConsole();
        browser.awaitText("#health", "is master");
        assertThat(browser.run("return location.href")).asString().doesNotContain(console.token());

        browser.open(console.url.resolve("/"));

        browser.awaitText("#health", "is master");
    }

    @Test
    void oneLibrarysExceptionIsGroupedByTheApplicationsLine() {
        makeDeadLetters(master, 2, message -> Integer.parseInt("the quantity"));
        makeDeadLetters(master, 1, message -> Integer.parseInt("the price"));
        openConsole();

        browser.awaitText("#dead-rows", "the quantity", "the price", "ConsolePageTest");
        browser.click("#dead-rows", "Retry group");

        browser.awaitText("#notice", "Retried 2 messages");
    }

    @ParameterizedTest(name = "with a cause: {0}")
    @ValueSource(booleans = {false, true})
    void aGroupWithOnlyALibrarysFramesLeavesAGroupThatBeginsTheSame(boolean caused) {
        makeDeadLetters(master, 2, message -> throwFrom(caused, "org.hibernate.Flush"));
        makeDeadLetters(master, 1, message -> throwFrom(caused, "org.hibernate.Flush", "com.example.Invoices"));
        openConsole();

        browser.awaitText("#dead-rows", "org.hibernate.Flush", "com.example.Invoices");
        browser.click("#dead-rows", "Retry group");

        browser.awaitText("#notice", "Retried 2 messages");
    }

    private static void throwFrom(boolean caused, String... classes) {
        IllegalStateException failure =
                new IllegalStateException("stale", caused ? new IOException("row " + UUID.randomUUID()) : null);
        failure.setStackTrace(Stream.of(classes)
                .map(name -> new StackTraceElement(name, "run", "Source.java", 1))
                .toArray(StackTraceElement[]::new));
        throw failure;
    }
}
