package io.holdfast.jms;
import org.junit.jupiter.api.AutoClose;
import java.util.Map;
import io.holdfast.testkit.FullSuite;
import org.junit.jupiter.api.BeforeAll;
import io.holdfast.testkit.PostgresServer;

@FullSuite
class PostgresClusterTest extends ClusterContract {
    @AutoClose
    private static PostgresServer server;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    @Override
    Map<String, String> emptyStore() {
        return server.newStore();
    }
}
