package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.kill;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.Chromium;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/**
 * The page in a real Chromium, beside a pair of nodes on PostgreSQL. It leaves screenshots in {@code target}. For the
 * README's, add {@code -Dholdfast.test.chartPoints=30}.
 */
@Timeout(300)
@FullSuite
class ConsolePageTest {
    private static final String MARKUP = "<img src=x onerror=\"document.title='taken'\"><b>bold</b>";

    @TempDir
    Path profile;

    private ChromeDriver browser;

    @AfterEach
    void closeBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    @Test
    void anOperatorSeesTheStoreAndRetriesADeadLetter() throws Exception {
        Chromium chromium = Chromium.findOrSkip();
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Cli cli = new Cli(server.newStore());
            try (HoldfastConnectionFactory master =
                            cli.with("maxDeliveries", "1").startNode("shop-1");
                    HoldfastConnectionFactory standby = cli.startNode("shop-2");
                    HoldfastConnectionFactory batch =
                            cli.with("canBeMaster", "false").startNode("batch");
                    RunningConsole console = new RunningConsole(cli)) {
                Queue invoices = new HoldfastQueue("invoices");
                send(master, invoices, "{\"invoice\": 7041, \"total\": -1}", "{\"invoice\": 7052, \"currency\": null}");
                kill(master, 2, context -> context.createConsumer(invoices));
                send(master, ORDERS, numbers(40));
                leaveInDoubt(master, "order 0", "reply");
                subscribe(batch, "audit");
                cli.output("pause", "invoices");
                holdOne(master);
                holdOne(standby);
                holdOne(standby);
                browser = new ChromeDriver(
                        new ChromeDriverService.Builder()
                                .usingDriverExecutable(chromium.driver().toFile())
                                .build(),
                        new ChromeOptions()
                                .setBinary(chromium.browser().toFile())
                                .addArguments(chromium.arguments(profile))
                                .addArguments("--window-size=1280,1070", "--hide-scrollbars"));
                browser.get(console.url.toString());

                lookAtTheOverview(master);
                send(master, new HoldfastQueue(MARKUP), MARKUP, "other");
                browse();
                retry();

                cli.output("resume", "invoices");
                assertThat(drain(master, invoices)).hasSize(2);
                assertThat(browser.getTitle()).isEqualTo("Holdfast");
                server.stop();
                awaitText("#problems", "storeUrl");
            }
        }
    }

    private static void holdOne(HoldfastConnectionFactory node) {
        assertThat(node.createContext(JMSContext.SESSION_TRANSACTED)
                        .createConsumer(ORDERS)
                        .receive(Traffic.TIMEOUT_MILLIS))
                .isNotNull();
    }

    private void lookAtTheOverview(HoldfastConnectionFactory master) throws IOException {
        Random random = new Random(1);
        Queue payments = new HoldfastQueue("payments");
        await().atMost(Duration.ofMinutes(3)).ignoreExceptions().until(() -> {
            send(master, payments, numbers(1 + random.nextInt(40)));
            drain(master, payments);
            send(master, ORDERS, numbers(random.nextInt(4)));
            send(master, NEWS, numbers(random.nextInt(2)));
            return browser.findElement(By.cssSelector("polyline"))
                            .getDomAttribute("points")
                            .split(" ", -1)
                            .length
                    >= Integer.getInteger("holdfast.test.chartPoints", 3);
        });
        awaitText(".nodes", "shop-1: master, release", "shop-2: standby, release", "batch: standby, never master");
        awaitText("#destinations", "shop-1: 1, with 1 in flight", "shop-2: 2, with 2 in flight", "none");
        awaitText("#destinations", "orders", "audit", "on news", "paused");
        awaitText("#dead", "invoices", "maxDeliveries is 1", "7041");
        awaitText("#branches", "prepared", "Consumes 1 message from queue 'orders'");
        photograph("console.png");
    }

    private void browse() throws IOException {
        awaitText("#destinations", MARKUP);
        buttonIn("#destinations", MARKUP).click();
        awaitText("#messages", MARKUP, "other");
        browser.findElement(By.id("selector")).sendKeys("n =", Keys.ENTER);
        awaitText("#messages-note", "selector");
        browser.findElement(By.id("selector")).sendKeys(" 0", Keys.ENTER);
        await().until(() -> browser.findElements(By.cssSelector("#messages tr")).size() == 1);
        photograph("console-messages.png");
        browser.findElement(By.cssSelector("#messages button")).click();
        awaitText("#body", MARKUP);
        photograph("console-message.png");
        assertThat(browser.findElements(By.cssSelector("img, td b, pre b"))).isEmpty();
        buttonIn("#message", "Close").click();
    }

    private void retry() {
        buttonIn("#dead", "Retry").click();
        awaitText("#retried", "Took 1 message back.");
        await().until(() -> browser.findElements(By.cssSelector("#dead tr")).size() == 1);
        browser.findElement(By.id("retry-all")).click();
        browser.switchTo().alert().accept();
        awaitText("#dead-note", "There are none.");
    }

    private WebElement buttonIn(String part, String text) {
        return browser.findElements(By.cssSelector(part + " button")).stream()
                .filter(button -> button.getText().equals(text))
                .findFirst()
                .orElseThrow();
    }

    private void awaitText(String part, String... texts) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(
                                browser.findElement(By.cssSelector(part)).getText())
                        .contains(texts));
    }

    private void photograph(String name) throws IOException {
        Files.write(Path.of("target", name), browser.getScreenshotAs(OutputType.BYTES));
    }
}
