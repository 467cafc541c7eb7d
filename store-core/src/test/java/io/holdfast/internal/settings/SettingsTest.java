package io.holdfast.internal.settings;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {

    @Test
    void namesAnUnknownSettingAndListsTheKnownOnes() {
        assertThatThrownBy(() -> Settings.of(Map.of("leaseMilis", "5000")))
                .isInstanceOf(SettingException.class)
                .hasMessageContainingAll("'leaseMilis'", "leaseMillis");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            leaseMillis           | 10s                    | from 500 to 3600000
            leaseMillis           | 499                    | from 500 to 3600000
            leaseMillis           | 99999999999999999999   | from 500 to 3600000
            maxDeliveries         | -1                     | from 1 to
            createTablesOnStartup | yes                    | true or false
            tablePrefix           | x; DROP TABLE orders   | letters, digits or underscores
            tablePrefix           | seventeen_letters      | up to 15 more
            trustedPackages       | com.shop;org.shop      | separated by commas
            """)
    void namesAnIllFormedSettingAndItsForm(String key, String value, String fix) {
        assertThatThrownBy(() -> Settings.of(Map.of(key, value)))
                .isInstanceOf(SettingException.class)
                .hasMessageContainingAll(key, value, fix);
    }

    @Test
    void readsStraySpacesAndLetterCaseAsACleanFileDoes() {
        Settings settings = Settings.of(Map.of(
                " LEASEMILLIS ", " 5000\r",
                "createtablesonstartup", "FALSE ",
                "trustedPackages", " a.b , c ,",
                "nodeName", "  ",
                "storePassword", " kept "));

        assertThat(settings.millis(Setting.LEASE_MILLIS)).hasSeconds(5);
        assertThat(settings.flag(Setting.CREATE_TABLES_ON_STARTUP)).isFalse();
        assertThat(settings.list(Setting.TRUSTED_PACKAGES)).containsExactly("a.b", "c");
        assertThat(settings.find(Setting.NODE_NAME)).isEmpty();
        assertThat(settings.find(Setting.STORE_PASSWORD)).contains(" kept ");
    }

    @Test
    void refusesWhatIsAmbiguous() {
        assertThatThrownBy(() -> Settings.of(Map.of("nodeName", "a", "nodename", "b")))
                .hasMessageContaining("nodeName is given twice");
        assertThatThrownBy(() -> Settings.of(Map.of("storeUrl", "jdbc:x", "dataSourceJndiName", "java:/x")))
                .hasMessageContainingAll("storeUrl", "dataSourceJndiName");
    }

    @Test
    void takesNumbersAndDefaultsFromProperties() {
        Properties defaults = new Properties();
        defaults.setProperty("nodeName", "inherited");
        Properties properties = new Properties(defaults);
        properties.putAll(Map.<Object, Object>of("maxDeliveries", 3));

        Settings settings = Settings.of(properties);

        assertThat(settings.number(Setting.MAX_DELIVERIES)).isEqualTo(3);
        assertThat(settings.text(Setting.NODE_NAME)).isEqualTo("inherited");
        assertThat(settings.millis(Setting.LEASE_MILLIS)).hasSeconds(10);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://db/shop?user=u&password=s3cret",
                "jdbc:postgresql://db/shop?password=p@s3cret",
                "jdbc:postgresql://db:5432/shop?user=u@corp&password=s3cret",
                "jdbc:postgresql://[::1]:5432/shop?password=p@s3cret",
                "jdbc:derby:shop;bootPassword=s3cret",
                "jdbc:oracle:thin:u/s3cret@db:1521/shop",
                "jdbc:db2://db:50000/shop:password=s3cret;",
                "jdbc:mysql://(host=db,password=s3cret)/shop"
            })
    void describesAStoreWithoutItsPassword(String url) {
        assertThat(Settings.of(Map.of("storeUrl", url)).describeStore())
                .startsWith("storeUrl jdbc:")
                .doesNotContain("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:postgresql://u:s3cret@db/shop", "jdbc:postgresql://u:s3cret?x@db/shop"})
    void refusesALoginBeforeTheHost(String url) {
        assertThatThrownBy(() -> Settings.of(Map.of("storeUrl", url)))
                .hasMessageContaining("storePassword")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void echoesNoPasswordFromAMistypedLine() {
        assertThatThrownBy(() -> Settings.of(Map.of("storePassword s3cret", "")))
                .hasMessageNotContaining("s3cret");
        assertThatThrownBy(() -> Settings.of(Map.of("storePassword", "s3cret\nx")))
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void tellsStoresApartByEverythingButThePassword() {
        UnaryOperator<String> digest =
                url -> Settings.of(Map.of("storeUrl", url)).storeDigest();

        assertThat(digest.apply("jdbc:x?schema=a&password=1"))
                .isEqualTo(digest.apply("jdbc:x?schema=a&password=2"))
                .isNotEqualTo(digest.apply("jdbc:x?schema=b&password=1"));
    }

    @Test
    void areAllOnTheReferencePageWithTheirDefaults() throws IOException {
        Map<String, String> documented = new LinkedHashMap<>();
        Pattern.compile("(?m)^\\| `(\\w+)` \\| (?:`([^`]*)` \\|)?")
                .matcher(Files.readString(Path.of("../docs/reference/settings.md")))
                .results()
                .forEach(row -> documented.put(row.group(1), requireNonNullElse(row.group(2), "")));

        assertThat(documented)
                .isEqualTo(Stream.of(Setting.values())
                        .collect(Collectors.toMap(
                                Setting::key, setting -> setting.defaultValue().orElse(""))));
    }

    @Test
    void tellsSetsOfStoresApart() {
        UnaryOperator<String> digest =
                url -> Settings.of(Map.of("stores.a.storeUrl", url, "stores.a.destinations", ">"))
                        .storeDigest();
        assertThat(digest.apply("jdbc:x")).isNotEqualTo(digest.apply("jdbc:y"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"holdfast-temporary:1", "half\ud800", "two\nlines"})
    void refusesAQueueThatCouldNotKeepDeadLetters(String name) {
        assertThatThrownBy(() -> Settings.of(Map.of("deadLetterQueue", name)))
                .hasMessageContainingAll("deadLetterQueue", "the name of a queue");
        assertThatThrownBy(() -> Settings.of(Map.of("policies.p.destinations", ">", "policies.p.expiryQueue", name)))
                .hasMessageContainingAll("expiryQueue", "the name of a queue");
    }

    @Test
    void agreeWithADefaultThatIsWrittenOut() {
        Settings none = Settings.of(Map.of());
        assertThat(Settings.of(Map.of("memoryLimit", "65536KiB")).agreesWith(none, Setting.MEMORY_LIMIT))
                .isTrue();
        assertThat(Settings.of(Map.of("expiryQueue", "late")).agreesWith(none, Setting.EXPIRY_QUEUE))
                .isFalse();
    }
}
