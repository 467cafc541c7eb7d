package io.holdfast.spring;

import static org.awaitility.Awaitility.await;

import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.settings.Settings;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The tables are left to Flyway or Liquibase, which is given what {@code holdfast schema} prints. */
class MigrationToolsTest {
    @TempDir
    Path migrations;

    @ParameterizedTest
    @ValueSource(strings = {"flyway", "liquibase"})
    void onH2(String tool) throws IOException {
        startAfter(tool, "h2", List.of());
    }

    @FullSuite
    @ParameterizedTest
    @ValueSource(strings = {"flyway", "liquibase"})
    void onPostgres(String tool) throws IOException {
        try (PostgresServer postgres = PostgresServer.startOrSkip()) {
            startAfter(tool, "postgresql", Shop.on(postgres, postgres.createDatabase()));
        }
    }

    private void startAfter(String tool, String dialect, List<String> database) throws IOException {
        Path script = Files.writeString(
                migrations.resolve("V1__holdfast.sql"), JdbcTools.schema(Settings.of(Map.of("dialect", dialect))));
        List<String> properties = new ArrayList<>(database);
        properties.addAll(List.of(
                "spring." + tool + ".enabled=true",
                "spring.flyway.locations=filesystem:" + migrations,
                "spring.liquibase.change-log=file:" + script,
                "holdfast.create-tables-on-startup=false"));

        try (ConfigurableApplicationContext context = Shop.start(false, properties)) {
            Shop.place(context, "order");
            await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
        }
    }
}
