package io.holdfast.jms;
import org.junit.jupiter.api.AutoClose;
import io.holdfast.testkit.PostgresServer;
import org.junit.jupiter.api.BeforeAll;
import io.holdfast.testkit.FullSuite;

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
