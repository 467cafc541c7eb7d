package io.holdfast.jms;

import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test an empty database on a real server, and closes the nodes that it starts. */
@Timeout(120)
@FullSuite
abstract class OnPostgres {
    @AutoClose
    static PostgresServer server;

    final List<TestNode> nodes = new ArrayList<>();
    Map<String, String> store;
    FaultProxy proxy;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    @BeforeEach
    void createDatabase() {
        store = server.newStore();
        proxy = FaultProxy.to(server.port());
    }

    @AfterEach
    void closeNodes() {
        proxy.restore();
        nodes.forEach(TestNode::close);
        proxy.close();
    }

    TestNode start(String... overrides) {
        TestNode node = new TestNode(store, overrides);
        nodes.add(node);
        return node;
    }

    /** Statements go unprepared and in the clear, so that the proxy can pick out a COMMIT. */
    String proxiedUrl() {
        return store.get("storeUrl").replace(":" + server.port() + "/", ":" + proxy.port() + "/")
                + "?sslmode=disable&prepareThreshold=0";
    }
}
