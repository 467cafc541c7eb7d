package io.holdfast.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

class ShopTest {

    @Test
    void shipsTheOrdersThatCommitAndNoOther() {
        try (ConfigurableApplicationContext shop =
                SpringApplication.run(Shop.class, "--spring.jms.listener.max-concurrency=1")) {
            JdbcTemplate database = shop.getBean(JdbcTemplate.class);

            await().until(() -> database.queryForList("SELECT item FROM shipments", String.class)
                    .contains("rope"));

            assertThat(database.queryForList("SELECT item FROM shipments", String.class))
                    .containsExactlyInAnyOrder("anchor", "rope");
            assertThat(database.queryForList("SELECT item FROM orders", String.class))
                    .containsExactlyInAnyOrder("anchor", "rope");
        }
    }
}
