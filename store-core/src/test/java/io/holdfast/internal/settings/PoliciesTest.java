package io.holdfast.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoliciesTest {
    private static final Settings SETTINGS = Settings.of(Map.ofEntries(
            Map.entry("maxDeliveries", "9"),
            Map.entry("deadLetterQueue", "failed"),
            Map.entry("policies.rest.destinations", "orders.>"),
            Map.entry("policies.rest.maxDeliveries", "1"),
            Map.entry("policies.word.destinations", " orders.*.new , *.urgent"),
            Map.entry("Policies.WORD.MAXDELIVERIES", "2"),
            Map.entry("policies.exact.destinations", "orders.eu.new"),
            Map.entry("policies.exact.maxDeliveries", "3"),
            Map.entry("policies.topics.destinations", "Topic:orders.>"),
            Map.entry("policies.topics.maxDeliveries", "4")));

    @ParameterizedTest
    @CsvSource({
        "false, orders, 9", "false, Orders.x, 9", "false, orders.x, 1", "false, orders.us.new.x, 1",
                "false, orders.urgent, 1",
        "false, mail.urgent, 2", "false, orders.us.new, 2", "false, orders.eu.new, 3", "true, orders.x, 4",
                "true, orders.eu.new, 3"
    })
    void theMostSpecificPatternWinsAndTheRestIsInherited(boolean topic, String name, int maxDeliveries) {
        Settings found = SETTINGS.forDestination(topic, name);

        assertThat(found.number(Setting.MAX_DELIVERIES)).isEqualTo(maxDeliveries);
        assertThat(found.text(Setting.DEAD_LETTER_QUEUE)).isEqualTo("failed");
    }

    @ParameterizedTest
    @CsvSource({
        "policies.b.maxDeliveries, 3, policies.b.destinations is needed",
        "policies.a.maxDeliveries, many, policies.a.maxDeliveries is 'many'",
        "policies.a.leaseMillis, 1000, A policy may set",
        "policies.b.destinations, orders*, one whole word",
        "policies.b.destinations, >.a, one whole word",
        "policies.b.destinations, 'b,', one whole word",
        "policies.b.destinations, a.>, both have the pattern",
        "users, 'ann:secret, bob', name:password"
    })
    void whatIsIllFormedOrAmbiguousIsNamed(String key, String value, String words) {
        assertThatThrownBy(() -> Settings.of(Map.of("policies.a.destinations", "a.>", key, value)))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("secret");
    }

    @Test
    void oneSettingCanHoldSeveralPolicies() {
        Settings settings = Settings.of(
                Map.of("policies", "a.destinations=x,y; a.maxDeliveries=3 ;b.destinations=z;b.maxDeliveries=4;"));

        assertThat(Stream.of("y", "z", "other")
                        .map(queue -> settings.forDestination(false, queue).number(Setting.MAX_DELIVERIES)))
                .containsExactly(3, 4, 10);
        assertThatThrownBy(() -> Settings.of(Map.of("policies", "a.destinations=x; three")))
                .hasMessageContaining("holds 'three'");
    }
}
