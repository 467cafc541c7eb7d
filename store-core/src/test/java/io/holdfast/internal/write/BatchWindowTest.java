package io.holdfast.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.settings.Settings;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchWindowTest {
    @Test
    void mayLastHalfOfTheCallTimeout() {
        assertThat(BatchWindow.of(Settings.of(Map.of("batchMillis", "7500"))))
                .isEqualTo(new BatchWindow(Integer.MAX_VALUE, Duration.ofMillis(7500)));
        assertThatThrownBy(() -> BatchWindow.of(Settings.of(Map.of("batchMillis", "7501"))))
                .hasMessageContaining("callTimeoutMillis");
    }

    @Test
    void aCountNeedsATime() {
        assertThat(BatchWindow.of(Settings.of(Map.of("batchMillis", "1", "batchMessages", "9")))
                        .messages())
                .isEqualTo(9);
        assertThatThrownBy(() -> BatchWindow.of(Settings.of(Map.of("batchMessages", "9"))))
                .hasMessageContaining("needs batchMillis");
    }
}
