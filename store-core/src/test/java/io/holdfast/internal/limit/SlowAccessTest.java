package io.holdfast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ManualScheduler;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SlowAccessTest {
    @AutoClose
    private final LogLines log = new LogLines();

    private final ManualScheduler time = new ManualScheduler();

    @AfterEach
    void clearProperty() {
        System.clearProperty(SlowAccess.PROPERTY);
    }

    private Scheduler timed(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(more);
        settings.put("storeUrl", "jdbc:postgresql://db/shop?password=secret");
        return SlowAccess.around(time, Settings.of(settings));
    }

    private void takeStep(Scheduler scheduler, String thread, long millis) {
        Runner runner = scheduler.runner(thread);
        runner.start(() -> {
            time.spend(Duration.ofMillis(millis));
            return Worker.DONE;
        });
        time.run();
        assertThat(runner.ended()).isDone();
    }

    @Test
    void namesStoreThreadAndTimeAtALimitedRate() {
        Scheduler scheduler = timed(Map.of("slowAccessMillis", "100"));

        takeStep(scheduler, "writer", 100);
        IntStream.range(0, 3).forEach(i -> takeStep(scheduler, "writer", 150));
        takeStep(scheduler, "lease", 150);
        time.advance(Duration.ofSeconds(10));
        takeStep(scheduler, "writer", 150);

        String start = "INFO Slow access to storeUrl jdbc:postgresql://db/shop: a step of the ";
        assertThat(log.lines)
                .containsExactly(
                        start + "writer thread took 150 ms",
                        start + "lease thread took 150 ms",
                        start + "writer thread took 150 ms (2 more were slow since the last such line)");
    }

    @Test
    void aStepThatFailsSlowlyIsLoggedToo() {
        timed(Map.of()).runner("reader").start(() -> {
            time.spend(Duration.ofSeconds(2));
            throw new IllegalStateException("no answer");
        });

        assertThatThrownBy(time::run).hasMessage("no answer");
        assertThat(log.lines).singleElement().asString().endsWith("reader thread took 2000 ms");
    }

    @Test
    void theSystemPropertyCountsUnlessTheSettingIsGiven() {
        System.setProperty(SlowAccess.PROPERTY, "10");

        takeStep(timed(Map.of("slowAccessMillis", "0")), "writer", 50);
        takeStep(timed(Map.of("slowAccessMillis", "60")), "writer", 50);
        assertThat(log.lines).isEmpty();

        takeStep(timed(Map.of()), "writer", 50);
        assertThat(log.lines).hasSize(1);
    }
}
