package io.holdfast.benchmarks.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FullSuite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The soak, with each fault once. */
@FullSuite
class FaultsTest {
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void realProcessesLoseRepeatAndReorderNothingUnderAnyFault(Product product) throws Exception {
        try (DatabaseServer server = product.start();
                Cluster cluster =
                        Cluster.readable(product, server, 3, Duration.ofMillis(1500), Path.of("target/logs"))) {
            Random random = new Random(1);
            for (Fault fault : Fault.values()) {
                System.out.printf(
                        "%s, %s: served after %d ms%n",
                        product, fault, fault.strike(cluster, random).toMillis());
            }

            Account.Balance balance = cluster.audit();

            assertThat(balance.findings()).isEmpty();
            assertThat(balance.owedToNewSubscriptions()).isGreaterThan(Fault.values().length);
            assertThat(balance.consumed()).isGreaterThan(Fault.values().length);
            assertThat(balance.checkedForOrder()).isGreaterThan(Fault.values().length);
        }
    }
}
