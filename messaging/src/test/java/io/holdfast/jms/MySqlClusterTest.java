package io.holdfast.jms;
import org.junit.jupiter.api.AutoClose;
import io.holdfast.testkit.MySqlServer;
import java.util.Map;
import io.holdfast.testkit.FullSuite;
import org.junit.jupiter.api.BeforeAll;

@FullSuite
class MySqlClusterTest extends ClusterContract {
    @AutoClose
    private static MySqlServer server;

    @BeforeAll
    static void startServer() {
        server = MySqlServer.startMySqlOrSkip();
    }

    @Override
    Map<String, String> emptyStore() {
        return server.newStore();
    }
}
