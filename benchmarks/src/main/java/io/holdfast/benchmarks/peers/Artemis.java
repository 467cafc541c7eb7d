package io.holdfast.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.config.storage.DatabaseStorageConfiguration;
import org.apache.activemq.artemis.core.io.aio.AIOSequentialFileFactory;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQXAConnectionFactory;

/** Starts Artemis with no security, paging or JMX. */
final class Artemis {
    private static final String URL = "vm://0";
    private static final int NIO_BUFFER_NANOS = 20_000;
    private static final int JDBC_SYNC_MILLIS = 1;

    private Artemis() {}

    static Provider start(Site site, boolean asyncIo, boolean tcp) throws Exception {
        EmbeddedActiveMQ broker = new EmbeddedActiveMQ();
        List<AutoCloseable> parts = new ArrayList<>();
        parts.add(broker::stop);
        Configuration config = new ConfigurationImpl()
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setGlobalMaxSize(-1)
                .setMaxDiskUsage(-1)
                .addAddressSetting(
                        "#", new AddressSettings().setAutoDeleteQueues(false).setAutoDeleteAddresses(false))
                .addAcceptorConfiguration("in-vm", URL);
        config.setBrokerInstance(site.folder().toFile());
        if (!site.isFile()) {
            HikariDataSource pool = site.pool();
            parts.add(pool);
            DatabaseStorageConfiguration database = new DatabaseStorageConfiguration();
            database.setDataSource(pool);
            if (site.url().startsWith("jdbc:derby:")) {
                // An embedded driver has no such time-out, and refuses one.
                database.setJdbcNetworkTimeout(-1);
            }
            database.setJdbcJournalSyncPeriodMillis(JDBC_SYNC_MILLIS);
            config.setStoreConfiguration(database);
        } else if (!asyncIo) {
            config.setJournalType(JournalType.NIO).setJournalBufferTimeout_NIO(NIO_BUFFER_NANOS);
        } else if (AIOSequentialFileFactory.isSupported()) {
            config.setJournalType(JournalType.ASYNCIO);
        } else {
            throw new IllegalStateException(
                    "Artemis cannot load libaio. Install it, or leave out the contender artemis.");
        }
        if (tcp) {
            config.addAcceptorConfiguration("tcp", "tcp://127.0.0.1:0");
        }
        broker.setConfiguration(config).start();
        ActiveMQXAConnectionFactory factory = new ActiveMQXAConnectionFactory(URL);
        parts.add(0, factory);
        ActiveMQXAConnectionFactory consuming = factory;
        if (tcp) {
            int port = broker.getActiveMQServer()
                    .getRemotingService()
                    .getAcceptor("tcp")
                    .getActualPort();
            consuming = new ActiveMQXAConnectionFactory("tcp://127.0.0.1:" + port);
            parts.add(0, consuming);
        }
        return new Provider(factory, consuming, factory, parts);
    }

    /** ASYNCIO needs this on the library path.  It is for Linux on x86-64. */
    static void unpackLibrary(Path folder) throws IOException {
        String name = "libartemis-native-64.so";
        try (InputStream library = Artemis.class.getResourceAsStream("/lib/linux-x86_64/" + name)) {
            Files.copy(requireNonNull(library), folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
    }
}
