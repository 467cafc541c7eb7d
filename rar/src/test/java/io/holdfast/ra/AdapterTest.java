package io.holdfast.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.settings.Setting;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.XATerminator;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkContext;
import jakarta.resource.spi.work.WorkManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The parts of the Connectors contract that WildFly does not call, and the adapter's own configuration. */
@Timeout(120)
class AdapterTest {
    private static final Queue QUEUE = new HoldfastQueue("orders");

    private final HoldfastResourceAdapter adapter = new HoldfastResourceAdapter();
    private final HoldfastManagedConnectionFactory factory = new HoldfastManagedConnectionFactory();
    private final AtomicInteger worksScheduled = new AtomicInteger();
    private final AtomicInteger transactionStatus = new AtomicInteger(Status.STATUS_NO_TRANSACTION);

    private final BootstrapContext server = new BootstrapContext() {
        @Override
        public WorkManager getWorkManager() {
            return (WorkManager) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {WorkManager.class}, (proxy, method, arguments) -> {
                        worksScheduled.incrementAndGet();
                        new Thread((Work) arguments[0]).start();
                        return null;
                    });
        }

        @Override
        public XATerminator getXATerminator() {
            throw new AssertionError("Not needed");
        }

        @Override
        public Timer createTimer() {
            throw new AssertionError("Not needed");
        }

        @Override
        public boolean isContextSupported(Class<? extends WorkContext> type) {
            return true;
        }

        @Override
        public TransactionSynchronizationRegistry getTransactionSynchronizationRegistry() {
            return (TransactionSynchronizationRegistry) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {TransactionSynchronizationRegistry.class},
                    (proxy, method, arguments) -> transactionStatus.get());
        }
    };

    private void start() throws ResourceException {
        adapter.setStoreUrl("jdbc:derby:memory:" + UUID.randomUUID() + ";create=true");
        adapter.setNodeName("test");
        adapter.start(server);
        factory.setResourceAdapter(adapter);
    }

    @AfterEach
    void stop() {
        adapter.stop();
    }

    private static void send(Connection handle, String text) throws JMSException {
        try (Session session = handle.createSession()) {
            session.createProducer(QUEUE).send(session.createTextMessage(text));
        }
    }

    private List<String> drain() throws Exception {
        try (Connection handle =
                (Connection) factory.createManagedConnection(null, null).getConnection(null, null)) {
            handle.start();
            MessageConsumer consumer = handle.createSession().createConsumer(QUEUE);
            List<String> texts = new ArrayList<>();
            for (Message message; (message = consumer.receiveNoWait()) != null; ) {
                texts.add(message.getBody(String.class));
            }
            return texts;
        }
    }

    @Test
    void theDescriptorAndTheSettersDeclareEverySettingAndNoOther() throws IOException {
        String descriptor = Files.readString(Path.of("src/main/rar/META-INF/ra.xml"));
        List<String> keys = Stream.of(Setting.values()).map(Setting::key).toList();

        assertThat(Pattern.compile("<config-property-name>(\\w+)<")
                        .matcher(descriptor.substring(0, descriptor.indexOf("<outbound-resourceadapter>")))
                        .results()
                        .map(found -> found.group(1)))
                .isEqualTo(keys);
        assertThat(keys).allSatisfy(key -> {
            HoldfastResourceAdapter wrong = new HoldfastResourceAdapter();
            String setter = "set" + Character.toUpperCase(key.charAt(0)) + key.substring(1);
            HoldfastResourceAdapter.class.getMethod(setter, String.class).invoke(wrong, "two\nlines");
            wrong.start(server);
            assertThatThrownBy(() -> wrong.getXAResources(new HoldfastActivationSpec[0]))
                    .hasMessageContaining("Setting " + key + " ");
        });
    }

    /** An absent class gives a ServiceConfigurationError, and one that cannot be linked a LinkageError. */
    @ParameterizedTest
    @ValueSource(strings = {"Absent", "Unlinkable"})
    void aDialectThatDoesNotLoadIsReportedAndStartDoesNotThrow(String dialect, @TempDir Path jar) throws Exception {
        Path services = Files.createDirectories(jar.resolve("META-INF/services"));
        Files.writeString(services.resolve("io.holdfast.dialect.Dialect"), dialect);
        Files.writeString(jar.resolve("Unlinkable.class"), "not a class");
        Thread thread = Thread.currentThread();
        ClassLoader original = thread.getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, original)) {
            thread.setContextClassLoader(loader);
            start();
        } finally {
            thread.setContextClassLoader(original);
        }

        assertThatThrownBy(this::drain).hasMessageContainingAll("cannot start", dialect, "inside holdfast.rar");
    }

    @Test
    void everyThreadComesFromTheWorkManager() throws Exception {
        start();

        assertThat(drain()).isEmpty();

        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().startsWith("holdfast"))
                        .count()
                == worksScheduled.get());
        assertThat(worksScheduled).hasValue(7);
    }

    @Test
    void aLocalTransactionCommitsOrRollsBackItsHandlesWork() throws Exception {
        start();
        ManagedConnection pooled = factory.createManagedConnection(null, null);
        Connection handle = (Connection) pooled.getConnection(null, null);

        pooled.getLocalTransaction().begin();
        send(handle, "dropped");
        pooled.getLocalTransaction().rollback();
        pooled.getLocalTransaction().begin();
        send(handle, "kept");
        assertThat(drain()).isEmpty();
        pooled.getLocalTransaction().commit();

        assertThat(drain()).containsExactly("kept");
    }

    @Test
    void aHandleFollowsThePooledConnectionThatItIsAssociatedWithAndDiesWithItsCleanup() throws Exception {
        start();
        ManagedConnection first = factory.createManagedConnection(null, null);
        ManagedConnection second = factory.createManagedConnection(null, null);
        Connection handle = (Connection) first.getConnection(null, null);

        second.associateConnection(handle);
        first.cleanup();
        second.getLocalTransaction().begin();
        send(handle, "uncommitted");
        second.destroy();

        assertThat(drain()).isEmpty();
        assertThatThrownBy(handle::createSession).hasMessageContaining("closed");
    }

    @Test
    void aHandleThatIsNotEnlistedSendsOnlyWhileItsCallerHasNoTransactionToLose() throws Exception {
        start();
        Connection handle =
                (Connection) factory.createManagedConnection(null, null).getConnection(null, null);

        transactionStatus.set(Status.STATUS_ACTIVE);
        assertThatThrownBy(() -> send(handle, "active")).hasMessageContaining("not enlisted this connection");
        transactionStatus.set(Status.STATUS_MARKED_ROLLBACK);
        assertThatThrownBy(() -> send(handle, "doomed")).hasMessageContaining("takes no more work");
        transactionStatus.set(Status.STATUS_ROLLEDBACK);
        assertThatThrownBy(() -> send(handle, "timed out")).hasMessageContaining("takes no more work");
        transactionStatus.set(Status.STATUS_COMMITTED);
        send(handle, "after the commit");
        transactionStatus.set(Status.STATUS_NO_TRANSACTION);
        send(handle, "outside");

        assertThat(drain()).containsExactly("after the commit", "outside");
    }

    @Test
    void anAdapterWithNoSettingsSharesTheConfiguredOnesNode() throws Exception {
        start();
        HoldfastResourceAdapter extra = new HoldfastResourceAdapter();
        extra.start(server);
        HoldfastManagedConnectionFactory defined = new HoldfastManagedConnectionFactory();
        defined.setResourceAdapter(extra);

        send((Connection) defined.createManagedConnection(null, null).getConnection(null, null), "shared");
        extra.stop();

        assertThat(drain()).containsExactly("shared");
    }

    @ParameterizedTest
    @CsvSource({
        "MaxSessions, many, maxSessions is 'many'",
        "MaxSessions, 0, from 1 to 1000",
        "MaxSession, 1001, from 1 to 1000",
        "DestinationType, jakarta.jms.Destination, jakarta.jms.Queue or jakarta.jms.Topic",
        "MessageSelector, a =, messageSelector is wrong",
        "AcknowledgeMode, Client, Auto-acknowledge",
        "SubscriptionDurability, true, Durable or NonDurable",
        "UseJNDI, yes, true or false",
        "ShareSubscriptions, 1, true or false",
        "Exclusive, yes, true or false",
        "Destination, ' ', Set the activation property destinationLookup"
    })
    void aWrongActivationPropertyIsNamed(String property, String value, String words) throws Exception {
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        spec.setDestination("orders");
        spec.validate();

        HoldfastActivationSpec.class.getMethod("set" + property, String.class).invoke(spec, value);

        assertThatThrownBy(spec::validate)
                .isInstanceOf(InvalidPropertyException.class)
                .hasMessageContaining(words);
    }
}
