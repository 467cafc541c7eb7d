package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jms.config.JmsListenerEndpointRegistry;

@FullSuite
class OneCommitOnPostgresTest extends OneCommitContract {
    @AutoClose
    private static PostgresServer postgres;

    private String url;

    @BeforeAll
    static void startDatabase() {
        postgres = PostgresServer.startOrSkip();
    }

    @Override
    List<String> emptyDatabase() {
        url = url == null ? postgres.createDatabase() : url;
        return Shop.on(postgres, url);
    }

    /** A row's {@code xmin} names the transaction that wrote it. */
    @Test
    void aListenersRowItsReplyAndTheMarkOnItsMessageHaveOneTransactionId() {
        start(false);
        Shop.place(context, "first");
        await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
        postgres.execute(
                url,
                "CREATE TABLE writes (xid BIGINT, what TEXT)",
                """
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO writes VALUES (txid_current(), TG_TABLE_NAME); RETURN NULL; END'""",
                "CREATE TRIGGER note AFTER INSERT ON steps FOR EACH ROW EXECUTE FUNCTION note()",
                "CREATE TRIGGER note AFTER INSERT ON hf_inbox FOR EACH ROW EXECUTE FUNCTION note()",
                "CREATE TRIGGER note AFTER UPDATE ON hf_grant FOR EACH ROW EXECUTE FUNCTION note()");

        Shop.place(context, "second");

        await().untilAsserted(() -> assertThat(database.queryForList("""
                SELECT string_agg(DISTINCT what, ' ' ORDER BY what) FROM writes GROUP BY xid HAVING bool_or(what = 'steps') ORDER BY xid""", String.class))
                .containsExactly("hf_inbox steps", "hf_grant hf_inbox steps", "hf_grant hf_inbox steps"));
    }

    @Test
    void aShutdownLetsARunningListenerCommitAndReleasesTheLease() throws Exception {
        start(false);
        Shop.Listeners listeners = context.getBean(Shop.Listeners.class);
        JmsListenerEndpointRegistry containers = context.getBean(JmsListenerEndpointRegistry.class);
        Shop.place(context, "slow");
        listeners.entered.await();

        CompletableFuture<Void> closing = CompletableFuture.runAsync(context::close);
        await().until(() -> !containers.isRunning());
        listeners.released.countDown();
        closing.get();

        start(false, "holdfast.node-name=next", "holdfast.fast-takeover=false", "holdfast.lease-millis=600000");
        await().until(() -> context.getBean(Shop.Listeners.class).shipped.get() == 1);
        assertThat(context.getBean(Shop.Listeners.class).entered.getCount())
                .as("the payment is not repeated")
                .isOne();
        assertThat(database.queryForList("SELECT step FROM steps ORDER BY step", Integer.class))
                .containsExactly(1, 2, 3);
    }

    @Test
    void healthFollowsTheDatabaseThoughTheApplicationEmptiesItsPool() throws SQLException {
        start(
                false,
                "spring.datasource.hikari.connection-timeout=250",
                "spring.datasource.hikari.maximum-pool-size=1",
                "logging.level.root=OFF");
        await().until(() -> Actuator.healthOf(context), "UP"::equals);
        Connection only = context.getBean(DataSource.class).getConnection();

        postgres.stop();
        try {
            await().atMost(Duration.ofMinutes(1)).until(() -> Actuator.healthOf(context), "DOWN"::equals);
        } finally {
            postgres.start();
        }

        await().atMost(Duration.ofMinutes(1)).until(() -> Actuator.healthOf(context), "UP"::equals);
        only.close();
    }
}
