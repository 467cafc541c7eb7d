package io.holdfast.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreKeysTest {
    @Test
    void aStoreInheritsWhatItDoesNotSetButNotTheDefaultStoresPlace() {
        List<NamedStore> stores = Settings.of(Map.of(
                        "storeUrl", "jdbc:x:main",
                        "storePassword", "secret",
                        "journalDirectory", "front",
                        "maxDeliveries", "3",
                        "Stores.FAST.STOREURL", " journal:fast ",
                        "stores.fast.maxDeliveries", "1",
                        "stores.pooled.dataSourceJndiName", "java:/DS",
                        "stores.second.tablePrefix", "B_"))
                .stores();

        assertThat(stores).extracting(NamedStore::name).containsExactly("default", "fast", "pooled", "second");
        assertThat(valuesOf(Setting.MAX_DELIVERIES, stores)).containsExactly("3", "1", "3", "3");
        assertThat(valuesOf(Setting.STORE_URL, stores))
                .containsExactly("jdbc:x:main", "journal:fast", "", "jdbc:x:main");
        assertThat(valuesOf(Setting.STORE_PASSWORD, stores)).containsExactly("secret", "secret", "", "secret");
        assertThat(valuesOf(Setting.JOURNAL_DIRECTORY, stores)).containsExactly("front", "", "", "");
    }

    private static List<String> valuesOf(Setting setting, List<NamedStore> stores) {
        return stores.stream()
                .map(store -> store.settings().find(setting).orElse(""))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "stores.b.destinations, b.>, Store 'b' has no place",
        "stores.b.storeUrl, jdbc:x:a, Stores 'a' and 'b' are in the same place",
        "stores.a.destinations, a*, one whole word",
        "stores.a.perDestination, true, is for a journal",
        "stores.a.nodeName, n, is the same for every store",
        "stores.a.leaseMillis, soon, stores.a.leaseMillis is 'soon'",
        "stores.a.colour, red, Unknown setting 'stores.a.colour'",
        "stores.a/b.storeUrl, journal:x, Unknown setting",
        "stores.a.dataSourceJndiName, java:/DS, Store 'a': Both"
    })
    void aWrongStoreIsNamed(String key, String value, String error) {
        assertThatThrownBy(() -> Settings.of(Map.of("stores.a.storeUrl", "jdbc:x:a", key, value)))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining(error);
    }

    @Test
    void theNumberOfStoresIsLimited() {
        Map<String, String> settings = new HashMap<>();
        IntStream.range(0, 64).forEach(i -> settings.put("stores.s" + i + ".storeUrl", "journal:" + i));
        assertThat(Settings.of(settings).stores()).hasSize(64);

        settings.put("stores.more.storeUrl", "journal:more");
        assertThatThrownBy(() -> Settings.of(settings)).hasMessageContaining("the limit is 64");
    }
}
