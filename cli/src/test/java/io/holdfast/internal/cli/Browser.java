package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.Chromium;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** A real Chromium, used as an operator would. Its screenshots go to {@code target}. */
final class Browser implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    final ChromeDriver driver;

    Browser(Path profile) {
        Chromium chromium = Chromium.findOrSkip();
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromium.driver().toFile())
                        .build(),
                new ChromeOptions()
                        .setBinary(chromium.browser().toFile())
                        .addArguments(chromium.arguments(profile))
                        .addArguments("--hide-scrollbars"));
    }

    void open(Object url) {
        resize(1280, 900);
        driver.get("about:blank");
        driver.get(url.toString());
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void useColours(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    WebElement find(String css) {
        return driver.findElement(By.cssSelector(css));
    }

    List<WebElement> all(String css) {
        return driver.findElements(By.cssSelector(css));
    }

    String text(String css) {
        return find(css).getText().replace('\u00a0', ' ');
    }

    void awaitThat(ThrowingRunnable check) {
        await().atMost(TIMEOUT)
                .pollInSameThread()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(check);
    }

    void awaitText(String css, String... texts) {
        awaitThat(() -> assertThat(text(css)).contains(texts));
    }

    /** Finds a button or a link by its label, within the first of those parts that shows the text. */
    WebElement control(String css, String text, String label) {
        AtomicReference<WebElement> found = new AtomicReference<>();
        awaitThat(() -> found.set(all(css).stream()
                .filter(part -> part.getText().contains(text))
                .flatMap(part -> part.findElements(By.cssSelector("button:not([aria-disabled]), a")).stream())
                .filter(control -> control.getText().startsWith(label))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No '%s' in %s".formatted(label, text("body"))))));
        return found.get();
    }

    void click(String css, String label) {
        WebElement control = control(css, "", label);
        // The driver would scroll it to the very top, under the header.
        run("arguments[0].scrollIntoView({block: 'nearest'})", control);
        control.click();
    }

    void type(String css, String text) {
        find(css).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text, Keys.ENTER);
    }

    void press(CharSequence key) {
        new Actions(driver).sendKeys(key).perform();
    }

    WebElement focused() {
        return driver.switchTo().activeElement();
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** Says whether the whole element is in the window. */
    boolean isInSight(String css) {
        return (Boolean) run(
                "const box = arguments[0].getBoundingClientRect(); return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight",
                find(css));
    }

    /** Waits until the page has taken in two more answers of the console. */
    void awaitRefreshes() {
        long asked = (Long) run("return lastAsked");
        awaitThat(() -> assertThat((Long) run("return lastShown")).isGreaterThan(asked + 1));
    }

    /** Runs every rule of axe-core, and checks that nothing needs scrolling sideways. */
    void assertAccessible() throws IOException {
        try (InputStream axe = Browser.class.getResourceAsStream("/axe.min.js")) {
            run(new String(axe.readAllBytes(), StandardCharsets.UTF_8));
        }
        assertThat(driver.executeAsyncScript("""
                axe.run({rules: {'target-size': {enabled: true}}}).then(result => arguments[0](result.passes.length < 10 ? 'Nothing was checked'
                    : result.violations.map(one => one.id + ': ' + one.nodes[0].html + one.nodes[0].failureSummary).join('\\n')))""")).isEqualTo("");
        assertThat(
                        run(
                                "return [document.documentElement, ...document.querySelectorAll('dialog[open]')].some(one => one.scrollWidth > one.clientWidth)"))
                .as("is wider than the window")
                .isEqualTo(false);
    }

    void photograph(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
