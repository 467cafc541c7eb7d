package io.holdfast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.ScriptedStore;
import io.holdfast.internal.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SlowAccessTest {
    @AutoClose
    private final LogLines log = new LogLines();

    private long nowMillis;
    private long millisEachCall;

    @AfterEach
    void clearProperty() {
        System.clearProperty(SlowAccess.PROPERTY);
    }

    /** The clock moves between the two readings around each call. */
    private Store store(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(more);
        settings.put("storeUrl", "jdbc:postgresql://db/shop?password=secret");
        return SlowAccess.around(
                new ScriptedStore(),
                Settings.of(settings),
                () -> TimeUnit.MILLISECONDS.toNanos(nowMillis += millisEachCall));
    }

    @Test
    void namesStoreOperationAndTimeAtALimitedRate() {
        Store store = store(Map.of("slowAccessMillis", "100"));
        LeaseRow row = store.leaseRow();
        millisEachCall = 100;
        store.open();
        millisEachCall = 150;
        IntStream.range(0, 3).forEach(i -> store.open());
        row.read();
        nowMillis += 10_000;
        store.open();

        assertThat(log.lines)
                .containsExactly(
                        "INFO Slow access to storeUrl jdbc:postgresql://db/shop: Store.open took 150 ms",
                        "INFO Slow access to storeUrl jdbc:postgresql://db/shop: LeaseRow.read took 150 ms",
                        "INFO Slow access to storeUrl jdbc:postgresql://db/shop: Store.open took 150 ms (2 more were slow since the last such line)");
    }

    @Test
    void theSystemPropertyCountsUnlessTheSettingIsGiven() {
        System.setProperty(SlowAccess.PROPERTY, "10");
        millisEachCall = 50;

        store(Map.of("slowAccessMillis", "0")).open();
        store(Map.of("slowAccessMillis", "60")).open();
        assertThat(log.lines).isEmpty();

        store(Map.of()).open();
        assertThat(log.lines).hasSize(1);
    }
}
