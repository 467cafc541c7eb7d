package io.holdfast.benchmarks.peers;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.jdbc.JDBCPersistenceAdapter;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** Starts ActiveMQ Classic with no flow control, advisories or JMX. */
final class Classic {
    /** By default the transport hands each command to another thread, which costs a lone producer a quarter of its rate. */
    private static final String URL =
            "vm://bench?create=false&async=false&jms.watchTopicAdvisories=false&jms.copyMessageOnSend=false";

    private Classic() {}

    static Provider start(Site site, boolean concurrentStoreAndDispatch, boolean tcp) throws Exception {
        BrokerService broker = new BrokerService();
        List<AutoCloseable> parts = new ArrayList<>();
        parts.add(broker::stop);
        broker.setBrokerName("bench");
        broker.setDataDirectoryFile(site.folder().toFile());
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        broker.setAdvisorySupport(false);
        PolicyEntry policy = new PolicyEntry();
        policy.setProducerFlowControl(false);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy);
        broker.setDestinationPolicy(policies);
        if (site.isFile()) {
            KahaDBPersistenceAdapter kahaDb = new KahaDBPersistenceAdapter();
            kahaDb.setDirectory(site.folder().resolve("kahadb").toFile());
            kahaDb.setConcurrentStoreAndDispatchQueues(concurrentStoreAndDispatch);
            broker.setPersistenceAdapter(kahaDb);
        } else {
            HikariDataSource pool = site.pool();
            parts.add(pool);
            JDBCPersistenceAdapter jdbc = new JDBCPersistenceAdapter();
            jdbc.setDataSource(pool);
            broker.setPersistenceAdapter(jdbc);
        }
        TransportConnector connector = tcp ? broker.addConnector("tcp://127.0.0.1:0") : null;
        broker.start();
        broker.waitUntilStarted();
        String consuming = connector == null
                ? URL
                : "tcp://127.0.0.1:%s?jms.watchTopicAdvisories=false"
                        .formatted(connector.getConnectUri().getPort());
        return new Provider(
                new ActiveMQConnectionFactory(URL),
                new ActiveMQConnectionFactory(consuming),
                new ActiveMQXAConnectionFactory(URL),
                parts);
    }
}
