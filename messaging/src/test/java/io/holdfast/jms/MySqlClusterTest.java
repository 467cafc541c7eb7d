package io.holdfast.jms;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

@FullSuite
class MySqlClusterTest extends ServerClusterContract {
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
