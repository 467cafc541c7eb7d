package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.jms.JMSContext;
import java.util.Map;
import javax.naming.Context;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Embedded Derby has no network time-out, and HikariCP drops a connection that reports a missing feature. */
@Timeout(60)
class PooledDerbyTest {
    @AutoClose
    private final HikariDataSource pool = new HikariDataSource();

    @AfterEach
    void forgetNames() {
        System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
        SharedPoolTest.POOLS.clear();
    }

    @Test
    void aNodeWorksOnEmbeddedDerbyBehindHikari() {
        pool.setJdbcUrl("jdbc:derby:memory:pooled;create=true");
        SharedPoolTest.POOLS.put("derby", pool);
        System.setProperty(Context.INITIAL_CONTEXT_FACTORY, SharedPoolTest.Names.class.getName());

        try (TestNode node = new TestNode(Map.of("dataSourceJndiName", "derby"));
                JMSContext context = node.awaitRole("MASTER").factory.createContext()) {
            context.createProducer().send(TestNode.QUEUE, "pooled");

            assertThat(context.createConsumer(TestNode.QUEUE).receiveBody(String.class, 30_000))
                    .isEqualTo("pooled");
        }
    }
}
