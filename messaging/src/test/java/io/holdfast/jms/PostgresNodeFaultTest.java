package io.holdfast.jms;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

@FullSuite
class PostgresNodeFaultTest extends NodeFaultContract {
    @AutoClose
    private static PostgresServer server;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    PostgresNodeFaultTest() {
        super(server, "?sslmode=disable&prepareThreshold=0");
    }
}
