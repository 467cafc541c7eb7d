package io.holdfast.jms;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

@FullSuite
class PostgresClusterTest extends ServerClusterContract {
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
