package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.jms.ConnectionFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.jta.JtaTransactionManager;

class AutoConfigurationTest {
    private static final String QUIET = "logging.level.org.springframework=OFF";
    private static final String METADATA = "META-INF/spring-configuration-metadata.json";

    @AutoClose
    private ConfigurableApplicationContext context;

    @TempDir
    Path folder;

    private static Properties read(Map<String, Object> variables, Map<String, Object> file) {
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("file", file));
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
        return new SpringSettings(environment).properties();
    }

    @Test
    void settingsAreReadInEachOfSpringBootsSpellings() {
        Map<String, Object> file = new TreeMap<>(Map.of(
                "holdfast.max-deliveries",
                "3",
                "holdfast.tablePrefix",
                "X_",
                "holdfast.one-commit",
                "true",
                "holdfast.trusted-packages[0]",
                "a",
                "holdfast.trusted-packages[1]",
                "b",
                "holdfast.policies.big-ones.dead-letter-queue",
                "failed"));

        assertThat(read(
                        Map.of("HOLDFAST_MAX_DELIVERIES", "4", "HOLDFAST_NODENAME", "n", "HOLDFAST_HOME", "/opt"),
                        file))
                .isEqualTo(Map.of(
                        "maxDeliveries",
                        "4",
                        "tablePrefix",
                        "X_",
                        "nodeName",
                        "n",
                        "trustedPackages",
                        "a,b",
                        "policies.big-ones.deadLetterQueue",
                        "failed"));
        assertThatThrownBy(() -> read(Map.of(), Map.of("holdfast.max-deliverys", "3")))
                .hasMessageContaining("'max-deliverys'");
        assertThatThrownBy(() -> read(Map.of(), Map.of("holdfast.policies.big-ones.max-deliverys", "3")))
                .hasMessageContaining("'policies.big-ones.max-deliverys'");
    }

    @Test
    void theMetadataListsEverySettingWithItsDefault() throws Exception {
        JsonArray listed = JsonParser.object()
                .from(
                        SpringSettings.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .getPath()
                                        .endsWith(".jar")
                                ? URI.create("jar:"
                                                + SpringSettings.class
                                                        .getProtectionDomain()
                                                        .getCodeSource()
                                                        .getLocation()
                                                + "!/" + METADATA)
                                        .toURL()
                                : SpringSettings.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI()
                                        .resolve(METADATA)
                                        .toURL())
                .getArray("properties");

        assertThat(listed.stream()
                        .map(JsonObject.class::cast)
                        .map(property -> property.getString("name").replace("-", "") + "="
                                + property.getOrDefault("defaultValue", "")))
                .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Stream.of("holdfast.oneCommit=true"),
                                Stream.of(Setting.values())
                                        .filter(setting -> setting != Setting.JOIN_DATA_SOURCE)
                                        .map(setting -> "holdfast." + setting.key() + "="
                                                + Settings.of(Map.of())
                                                        .find(setting)
                                                        .orElse("")))
                        .toList());
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnFactory {
        @Bean
        HoldfastConnectionFactory own(DataSource dataSource) {
            return new HoldfastConnectionFactory(dataSource, new Properties());
        }

        @Bean
        JmsTemplate ownTemplate(ConnectionFactory factory) {
            return new JmsTemplate(factory);
        }
    }

    @Test
    void backsOffFromTheApplicationsOwnFactory() {
        context = Shop.start(false, List.of(), OwnFactory.class);

        assertThat(context.getBeanNamesForType(ConnectionFactory.class)).containsExactly("own");
        assertThat(context.getBeanNamesForType(JmsTemplate.class)).containsExactly("ownTemplate");
        assertThat(context.containsBean("holdfastHealthIndicator")).isFalse();
    }

    @Test
    void aStoreElsewhereStopsTheStartUnlessOneCommitIsOff() {
        String store = "holdfast.store-url=journal:" + folder;
        for (String elsewhere : List.of(store, "holdfast.store-url=jdbc:h2:mem:elsewhere")) {
            assertThatThrownBy(() -> Shop.start(false, List.of(elsewhere, QUIET)))
                    .hasMessageContaining("holdfast.one-commit=false");
        }
        context = Shop.start(false, List.of(store, "holdfast.one-commit=false"));

        Shop.place(context, "apart");

        await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
    }

    @Test
    void anObjectOfTheApplicationsOwnPackageIsRead() {
        context = Shop.start(false, List.of());
        JmsTemplate jms = context.getBean(JmsTemplate.class);

        jms.convertAndSend("objects", new Receipt());
        jms.convertAndSend("objects", new org.springframework.util.MimeType("text", "plain"));

        assertThat(jms.receiveAndConvert("objects")).isInstanceOf(Receipt.class);
        assertThatThrownBy(() -> jms.receiveAndConvert("objects")).hasMessageContaining("not trusted");
    }

    @Test
    void healthMetersAndSpringsObservationsAreThere() {
        context = Shop.start(false, List.of());
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        context.getBean(JmsTemplate.class).convertAndSend("waiting", "text");

        Shop.place(context, "order");

        assertThat(Actuator.healthOf(context)).isEqualTo("UP");
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(() -> {
            assertThat(meters.get("holdfast.queue.depth")
                            .tag("queue", "waiting")
                            .gauge()
                            .value())
                    .isOne();
            assertThat(meters.get("holdfast.queue.oldest")
                            .tag("queue", "waiting")
                            .timeGauge()
                            .value())
                    .isPositive();
            assertThat(meters.get("holdfast.dead.letters").gauge().value()).isZero();
            assertThat(meters.get("jms.message.publish").timers()).isNotEmpty();
            assertThat(meters.get("jms.message.process").timers()).isNotEmpty();
        });
    }

    @Test
    void holdfastTakesNoneOfThePoolsConnections() {
        context = Shop.start(false, List.of("spring.datasource.hikari.maximum-pool-size=1"));

        Shop.place(context, "order");

        await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
    }

    @Configuration(proxyBeanMethods = false)
    static class OtherDataSource {
        @Bean(destroyMethod = "shutdown")
        EmbeddedDatabase dataSource() {
            return new EmbeddedDatabaseBuilder()
                    .generateUniqueName(true)
                    .setType(EmbeddedDatabaseType.H2)
                    .build();
        }
    }

    @Test
    void aDataSourceOfAnotherKindServesToo() {
        context = Shop.start(false, List.of("management.health.holdfast.enabled=false"), OtherDataSource.class);

        Shop.place(context, "order");

        await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
        assertThat(context.containsBean("holdfastHealthIndicator")).isFalse();
    }

    @Test
    void twoApplicationsInOneJvmHaveTheirOwnMeters() {
        try (ConfigurableApplicationContext first = Shop.start(false, List.of())) {
            context = Shop.start(false, List.of());
            first.getBean(JmsTemplate.class).convertAndSend("DLQ", "text");

            await().until(() -> first.getBean(MeterRegistry.class)
                            .get("holdfast.dead.letters")
                            .gauge()
                            .value()
                    == 1);
            assertThat(context.getBean(MeterRegistry.class)
                            .get("holdfast.dead.letters")
                            .gauge()
                            .value())
                    .isZero();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Jta {
        @Bean
        JtaTransactionManager transactionManager() {
            // The refusal comes before anything would call the manager.
            return new JtaTransactionManager() {
                private static final long serialVersionUID = 1;

                @Override
                public void afterPropertiesSet() {}
            };
        }
    }

    @Test
    void aJtaManagerStopsTheStart() {
        assertThatThrownBy(() -> Shop.start(false, List.of(QUIET), Jta.class)).hasMessageContaining("cannot join JTA");
    }
}
