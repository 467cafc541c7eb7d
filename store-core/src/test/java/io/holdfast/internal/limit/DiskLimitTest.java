package io.holdfast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DiskUse;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DiskLimitTest {
    private static final long MIB = 1 << 20;

    @AutoClose
    private final LogLines log = new LogLines();

    @Test
    void shrinksAndGrowsBackWithOneLineForEachChange() {
        DiskLimit limit = new DiskLimit(Setting.STORE_LIMIT, Settings.of(Map.of("storeLimit", "1GiB")), "the store");

        List<Long> values = Stream.of(5000, 4000, 300, 300, 299, -20, -30, 500, 5000, 6000)
                .map(room -> {
                    limit.check(new DiskUse(100 * MIB, room * MIB));
                    return limit.value() / MIB;
                })
                .toList();

        assertThat(values).containsExactly(1024L, 1024L, 400L, 400L, 400L, 80L, 70L, 600L, 1024L, 1024L);
        assertThat(log.lines)
                .hasSize(5)
                .startsWith(
                        "WARNING For the store, the limit is now 400 MiB, since the disk has no room for storeLimit (1024 MiB)")
                .endsWith("INFO For the store, the limit is now storeLimit (1024 MiB)");
    }

    @Test
    void withNoneSetTheDiskIsTheLimitAndTheStoresOwnGrowthIsNoChange() {
        DiskLimit limit = new DiskLimit(Setting.STORE_LIMIT, Settings.of(Map.of()), "the store");

        LongStream.of(0, 400, 999).forEach(held -> limit.check(new DiskUse(held * MIB, (1000 - held) * MIB)));

        assertThat(limit.value()).isEqualTo(1000 * MIB);
        assertThat(log.lines).singleElement().asString().startsWith("INFO").contains("1000 MiB");
    }
}
