package io.holdfast.spring;

import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.PostgresServer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Counts an idle application's requests to the database, with one consumer in each container and with ten. It runs only when it is named. */
class IdleBenchmark {
    private static final int SECONDS = 15;

    /** For the first minute of silence, a node looks more often. */
    private static final int SILENCE_SECONDS = 65;

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void idleConsumers(int consumers) throws Exception {
        String url = postgres.createDatabase();
        try (FaultProxy ofMaster = FaultProxy.to(postgres.port());
                FaultProxy ofStandby = FaultProxy.to(postgres.port());
                ConfigurableApplicationContext master = start("master", url, ofMaster, consumers);
                ConfigurableApplicationContext standby = start("standby", url, ofStandby, consumers)) {
            TimeUnit.SECONDS.sleep(SILENCE_SECONDS);
            long[] before = {ofMaster.roundTrips(), ofStandby.roundTrips()};
            TimeUnit.SECONDS.sleep(SECONDS);
            System.out.printf(
                    Locale.ROOT,
                    "%s consumers for each of two queues: the master %.1f requests a second, a standby %.1f%n",
                    consumers,
                    (ofMaster.roundTrips() - before[0]) / (double) SECONDS,
                    (ofStandby.roundTrips() - before[1]) / (double) SECONDS);

            Shop.place(standby, "order");
            await().until(() -> master.getBean(JdbcTemplate.class)
                            .queryForList("SELECT 1 FROM steps")
                            .size()
                    == 3);
        }
    }

    private ConfigurableApplicationContext start(String name, String url, FaultProxy proxy, int consumers) {
        String through = url.replace(":" + postgres.port(), ":" + proxy.port());
        ConfigurableApplicationContext context = Shop.start(
                false,
                Shop.on(
                        postgres,
                        through,
                        "holdfast.node-name=" + name,
                        "shop.consumers=%s-%1$s".formatted(consumers)));
        await().until(() -> Actuator.healthOf(context), "UP"::equals);
        return context;
    }
}
