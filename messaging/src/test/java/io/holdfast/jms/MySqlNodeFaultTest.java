package io.holdfast.jms;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

@FullSuite
class MySqlNodeFaultTest extends NodeFaultContract {
    @AutoClose
    private static MySqlServer server;

    @BeforeAll
    static void startServer() {
        server = MySqlServer.startMySqlOrSkip();
    }

    MySqlNodeFaultTest() {
        super(server, "?sslMode=DISABLED&allowPublicKeyRetrieval=true&useServerPrepStmts=false");
    }
}
