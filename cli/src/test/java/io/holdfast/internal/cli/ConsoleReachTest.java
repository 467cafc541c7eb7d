package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.kill;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The page with very many queues, by keyboard, and behind a proxy. */
class ConsoleReachTest extends PageCase {
    private static final int QUEUES = 10_000;

    private final HoldfastConnectionFactory master = startNode("shop-1");

    private void makeQueues(int count) {
        try (JMSContext context = master.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int n = 0; n < count; n++) {
                context.createProducer()
                        .setDeliveryDelay(Duration.ofHours(1).toMillis())
                        .send(new HoldfastQueue("a-%05d".formatted(n)), "later");
                if (n % 500 == 499) {
                    context.commit();
                }
            }
            context.commit();
        }
    }

    private static void awaitFirstRows(String... names) {
        browser.awaitThat(() -> assertThat(browser.all("#queue-rows tr:nth-child(-n+3) a").stream()
                        .map(WebElement::getText)
                        .toList())
                .startsWith(names));
    }

    @Test
    void troubleComesFirstAmongTenThousandQueues() throws IOException {
        makeQueues(QUEUES);
        send(master, new HoldfastQueue("zz-stuck"), numbers(3));
        send(master, ORDERS, "a");
        kill(master, 1, context -> context.createConsumer(ORDERS));
        RunningConsole console = openConsole();

        awaitFirstRows("DLQ", "zz-stuck", "a-00000");
        browser.awaitText("#queue-note", "1 to 50 of 10,003");
        browser.photograph("console-many");
        assertThat(console.asked("GET /api/overview")).hasSizeLessThan(50_000);

        browser.click("#queue-columns", "Depth");
        awaitFirstRows("zz-stuck", "a-00000");
        browser.click("#queue-columns", "Name");
        awaitFirstRows("a-00000");
        browser.click("#queue-note", "Next");
        awaitFirstRows("a-00050");
        browser.click("#queue-columns", "Name");
        awaitFirstRows("zz-stuck", "orders");
        long start = System.nanoTime();
        browser.type("#filter", "A-0999");
        awaitFirstRows("a-09999", "a-09998");
        System.out.printf("The filter took %.1f s, with its typing%n", (System.nanoTime() - start) / 1e9);
        assertThat(browser.all("#queue-rows tr")).hasSize(10);
    }

    @Test
    void theKeyboardReachesTheDeadLettersAtOnceAndKeepsItsPlace() {
        makeQueues(300);
        send(master, ORDERS, "a");
        kill(master, 1, context -> context.createConsumer(ORDERS));
        openConsole();
        browser.awaitText("#dead-rows", "maxDeliveries is 1");

        Stream.of(Keys.TAB, Keys.ENTER).forEach(browser::press);
        browser.awaitThat(() -> assertThat(browser.focused().getText()).isEqualTo("Dead letters"));
        Stream.of(Keys.TAB, Keys.TAB, Keys.TAB).forEach(browser::press);
        WebElement retry = browser.focused();
        assertThat(retry.getText()).isEqualTo("Retry group");

        Queue other = new HoldfastQueue("other");
        send(master, other, "b", "c");
        kill(master, 2, context -> context.createConsumer(other));
        browser.awaitText("#dead-rows tr", "queue 'other'");
        browser.awaitRefreshes();
        assertThat(browser.focused()).isEqualTo(retry);

        browser.press(Keys.ENTER);
        browser.awaitText("#notice", "Retried 1 message");
        browser.awaitThat(() -> assertThat(browser.focused().getText()).isEqualTo("Dead letters"));
        assertThat(drain(master, ORDERS)).containsExactly("a");
    }

    @ParameterizedTest(name = "the proxy strips the path: {0}")
    @ValueSource(booleans = {true, false})
    void thePageWorksUnderAPathBehindAProxy(boolean strips) throws IOException {
        send(master, ORDERS, "a");
        RunningConsole console = closing(new RunningConsole(cli, folder));
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        closing(() -> proxy.stop(0));
        proxy.createContext("/ops/holdfast", exchange -> forward(exchange, strips, console));
        proxy.start();

        browser.open("http://127.0.0.1:%s/ops/holdfast%s#token=%s"
                .formatted(proxy.getAddress().getPort(), strips ? "/" : "", console.token()));
        openQueue("orders");
        browser.click("#queue-tools", "Pause");

        browser.awaitText("#notice", "Paused queue 'orders'");
        assertThat(console.log()).contains("127.0.0.1 (for 192.0.2.7) asked to pause");
    }

    /** Names the console as the host, as nginx does by default, and passes the browser's other headers on. */
    private static void forward(HttpExchange exchange, boolean strips, RunningConsole console) throws IOException {
        try (exchange) {
            List<String> headers =
                    new ArrayList<>(List.of("Host: 127.0.0.1:" + console.port, "X-Forwarded-For: 192.0.2.7"));
            Stream.of("Authorization", "Origin", "Sec-Fetch-Site")
                    .filter(exchange.getRequestHeaders()::containsKey)
                    .forEach(name -> headers.add(
                            name + ": " + exchange.getRequestHeaders().getFirst(name)));
            String path = exchange.getRequestURI().toString().replaceFirst(strips ? "^/ops/holdfast" : "^", "");
            String[] reply = console.request(exchange.getRequestMethod() + " " + path, headers.toArray(String[]::new))
                    .split("\r\n\r\n", 2);
            reply[0].lines()
                    .skip(1)
                    .map(line -> line.split(": ", 2))
                    .forEach(header -> exchange.getResponseHeaders().set(header[0], header[1]));
            byte[] body = reply[1].getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(Integer.parseInt(reply[0].substring(9, 12)), body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
