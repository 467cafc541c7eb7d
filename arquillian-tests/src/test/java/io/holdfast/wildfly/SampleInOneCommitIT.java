package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The sample as {@code orders-in-one-commit.cli} sets it up, on a database that cannot prepare. */
@FullSuite
class SampleInOneCommitIT {
    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @Test
    void ordersAreFulfilledWithTheStoreInTheJoinedDataSource() throws Exception {
        Tables tables = new Tables(postgres, postgres.createDatabase());
        postgres.execute(tables.url(), "ALTER SYSTEM SET max_prepared_transactions = 0");
        postgres.stop();
        postgres.start();
        Installation installation = Installation.copyOf(Template.installed(), "sample-in-one-commit", Ports.anyFree());
        installation.run(
                Build.ordersInOneCommit(),
                Map.of(
                        "db.url", tables.url(),
                        "db.user", postgres.user(),
                        "driver.jar", Scripts.jarOf("org.postgresql.Driver").toString()));
        installation.deployAtBoot(Build.sample());

        try (ServerProcess server =
                ServerProcess.launch(installation, List.of("-Denv.DB_PASSWORD=" + postgres.password()))) {
            Sample sample = Sample.on(installation);
            assertThat(Condition.await(Duration.ofMinutes(3), () -> sample.hasRole("MASTER")))
                    .as(server.output())
                    .isTrue();
            new SampleChecks(sample).fulfilsCommittedOrdersOnly();
            new SampleChecks(sample).fulfilsOneCommitOrders();
            assertThat(tables.count("HF_STORE")).isOne();
        }
    }
}
