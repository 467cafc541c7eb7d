package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.sql.Connection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.SimpleJmsListenerContainerFactory;
import org.springframework.jms.config.SimpleJmsListenerEndpoint;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsMessagingTemplate;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What an application sees of its transactions, under either transaction manager. */
abstract class OneCommitContract {
    ConfigurableApplicationContext context;
    JdbcTemplate database;
    JmsTemplate jms;

    /** Returns the properties of an empty database. */
    abstract List<String> emptyDatabase();

    void start(boolean jpa, String... more) {
        start(jpa, List.of(more));
    }

    private void start(boolean jpa, List<String> properties, Class<?>... beans) {
        context = Shop.start(
                jpa,
                Stream.concat(emptyDatabase().stream(), properties.stream()).toList(),
                beans);
        database = context.getBean(JdbcTemplate.class);
        jms = context.getBean(JmsTemplate.class);
        jms.setReceiveTimeout(JmsTemplate.RECEIVE_TIMEOUT_NO_WAIT);
    }

    @AfterEach
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    private void commit(Runnable work) {
        Shop.transactions(context).executeWithoutResult(status -> work.run());
    }

    private void rollBack(int propagation, Runnable work) {
        TransactionTemplate template = Shop.transactions(context);
        template.setPropagationBehavior(propagation);
        template.executeWithoutResult(status -> {
            work.run();
            status.setRollbackOnly();
        });
    }

    private void send(String text) {
        jms.convertAndSend("out", text);
    }

    private List<Object> drain() {
        return Stream.generate(() -> jms.receiveAndConvert("out"))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    private List<Integer> stepsOf(String tag) {
        return database.queryForList("SELECT step FROM steps WHERE tag = ? ORDER BY step", Integer.class, tag);
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void sendsAndReceivesCommitAndRollBackWithTheTransaction(boolean jpa) {
        start(jpa);
        send("alone");
        rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
            send("undone");
            assertThat(jms.receiveAndConvert("out")).isEqualTo("alone");
        });
        jms.setSessionTransacted(true);
        rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> send("undone too"));
        commit(() -> send("committed"));

        assertThat(drain()).containsExactly("alone", "committed");
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void anInnerTransactionAndWhatFollowsACommitStandByThemselves(boolean jpa) {
        start(jpa, "spring.datasource.hikari.auto-commit=true");
        TransactionTemplate inner = Shop.transactions(context);
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
            send("undone");
            inner.executeWithoutResult(status -> send("inner"));
        });
        commit(() -> afterCommit(() -> send("only after")));
        commit(() -> {
            afterCommit(() -> send("after"));
            send("before");
        });

        assertThat(drain()).containsExactly("inner", "only after", "before", "after");
    }

    private static void afterCommit(Runnable work) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                work.run();
            }
        });
    }

    @Test
    void aSendAfterTheCommitIsKeptByAPoolThatDoesNotCommitByItself() {
        start(false, "spring.datasource.hikari.auto-commit=false");

        commit(() -> afterCommit(() -> send("after")));

        assertThat(drain()).containsExactly("after");
    }

    @Test
    void aSavepointUndoesWhatWasSentAndReceivedSinceIt() {
        start(false);
        send("question");

        commit(() -> {
            send("kept");
            rollBack(TransactionDefinition.PROPAGATION_NESTED, () -> send("re " + jms.receiveAndConvert("out")));
        });

        assertThat(drain()).containsExactlyInAnyOrder("question", "kept");
    }

    @Test
    void aSendDuringJpasLastFlushIsPartOfTheCommit() {
        start(true);
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
        Receipt failing = new Receipt();
        failing.onFlush = () -> {
            send("undone");
            throw new IllegalStateException("Failing as asked");
        };
        Receipt receipt = new Receipt();
        receipt.onFlush = () -> send("from the flush");

        assertThatThrownBy(() -> commit(() -> entities.persist(failing))).hasStackTraceContaining("Failing as asked");
        commit(() -> entities.persist(receipt));

        assertThat(drain()).containsExactly("from the flush");
        assertThat(stepsOf("entity")).containsExactly(1);
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void aSessionThatRollsBackTakesTheTransactionWithIt(boolean jpa) {
        start(jpa);

        assertThatThrownBy(() -> commit(() -> {
                    database.update("INSERT INTO steps VALUES ('row', 1)");
                    try (JMSContext own =
                            context.getBean(ConnectionFactory.class).createContext(JMSContext.SESSION_TRANSACTED)) {
                        own.createProducer().send(own.createQueue("out"), "undone");
                        own.rollback();
                    }
                }))
                .hasMessageContaining("has rolled back");

        assertThat(drain()).isEmpty();
        assertThat(stepsOf("row")).isEmpty();
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void aListenersReceiveRowAndReplyCommitOrRollBackTogether(boolean jpa) throws JMSException {
        start(jpa, "holdfast.max-deliveries=2", "logging.level.org.springframework.jms=OFF");

        Shop.place(context, "poison");
        Shop.place(context, "good");

        await().until(() -> stepsOf("good"), List.of(1, 2, 3)::equals);
        Message letter = await().until(() -> jms.receive("DLQ"), Objects::nonNull);
        assertThat(letter.getBody(String.class)).isEqualTo("poison");
        assertThat(letter.getStringProperty("HoldfastException")).isEqualTo("java.lang.IllegalStateException");
        assertThat(letter.getStringProperty("HoldfastStack")).startsWith("at io.holdfast.spring.Shop");
        assertThat(stepsOf("poison")).containsExactly(1);
    }

    @Test
    void aReadOnlyTransactionIsRefusedWithTheCause() {
        start(false);
        TransactionTemplate reading = Shop.transactions(context);
        reading.setReadOnly(true);

        assertThatThrownBy(() -> reading.executeWithoutResult(status -> send("text")))
                .hasStackTraceContaining("read-only");
    }

    @Test
    void aSendAfterTheCommitIsKeptWhenAnotherCallbackComesFirst() {
        start(false);
        commit(() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return HIGHEST_PRECEDENCE;
            }

            @Override
            public void afterCommit() {
                send("committed");
            }

            @Override
            public void afterCompletion(int status) {
                send("completed");
            }
        }));

        assertThat(drain()).containsExactly("committed", "completed");
    }

    @Test
    void aSavepointKeepsWhatWasSentAndReceivedBeforeIt() {
        start(false);
        send("first");
        send("second");

        Shop.transactions(context).executeWithoutResult(status -> {
            assertThat(jms.receiveAndConvert("out")).isEqualTo("first");
            send("kept");
            Object savepoint = status.createSavepoint();
            assertThat(jms.receiveAndConvert("out")).isEqualTo("second");
            send("undone");
            status.rollbackToSavepoint(savepoint);
            send("last");
        });

        assertThat(drain()).containsExactly("second", "kept", "last");
    }

    @Test
    void aSavepointThatWouldUndoAnEarlierSendRollsEverythingBack() {
        start(false);

        assertThatThrownBy(() -> Shop.transactions(context).executeWithoutResult(status -> {
                    database.update("INSERT INTO steps VALUES ('row', 1)");
                    send("before");
                    Object savepoint = status.createSavepoint();
                    rollBack(TransactionDefinition.PROPAGATION_NESTED, () -> {});
                    status.rollbackToSavepoint(savepoint);
                }))
                .hasMessageContaining("Use nested transactions throughout");

        assertThat(drain()).isEmpty();
        assertThat(stepsOf("row")).isEmpty();
    }

    @Configuration(proxyBeanMethods = false)
    static class TwoManagers {
        @Bean
        @Primary
        JdbcTransactionManager transactionManager(DataSource dataSource) {
            return new JdbcTransactionManager(dataSource);
        }

        @Bean
        JdbcTransactionManager other() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }

    @Test
    void aSendFollowsTheStoresOwnDatabaseWhenAnotherHasATransactionToo() {
        start(false, List.of(), TwoManagers.class);
        TransactionTemplate other = new TransactionTemplate(context.getBean("other", PlatformTransactionManager.class));

        rollBack(
                TransactionDefinition.PROPAGATION_REQUIRED, () -> other.executeWithoutResult(status -> send("undone")));
        commit(() -> other.executeWithoutResult(status -> {
            send("committed");
            status.setRollbackOnly();
        }));
        other.executeWithoutResult(status -> {
            assertThat(stepsOf("none")).isEmpty();
            send("alone");
        });

        assertThat(drain()).containsExactly("committed", "alone");
    }

    @Test
    void aTransactionOfAManagerThatIsNoBeanIsRefused() {
        start(false);
        TransactionTemplate unknown =
                new TransactionTemplate(new JdbcTransactionManager(context.getBean(DataSource.class)));

        assertThatThrownBy(() -> unknown.executeWithoutResult(status -> send("text")))
                .hasMessageContaining("Make its manager a bean");
        assertThat(drain()).isEmpty();
    }

    @Test
    void aSessionThatRollsBackDuringJpasLastFlushStopsTheCommit() {
        start(true);
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
        Receipt receipt = new Receipt();
        receipt.onFlush = () -> {
            try (JMSContext own =
                    context.getBean(ConnectionFactory.class).createContext(JMSContext.SESSION_TRANSACTED)) {
                own.createProducer().send(own.createQueue("out"), "undone");
                own.rollback();
            }
        };

        assertThatThrownBy(() -> commit(() -> entities.persist(receipt))).isInstanceOf(RuntimeException.class);

        assertThat(drain()).isEmpty();
        assertThat(stepsOf("entity")).isEmpty();
    }

    /** Each listener writes a row whose step is the message's delivery count. */
    static class Listeners {
        private final List<Object> seen = new CopyOnWriteArrayList<>();
        private final JdbcTemplate database;

        Listeners(JdbcTemplate database) {
            this.database = database;
        }

        public List<Object> seen() {
            return seen;
        }

        private int record(TextMessage message) throws JMSException {
            int count = message.getIntProperty("JMSXDeliveryCount");
            database.update("INSERT INTO steps VALUES (?, ?)", message.getText(), count);
            return count;
        }

        @JmsListener(destination = "rollsBack")
        public void rollsBack(TextMessage message, Session session) throws JMSException {
            if (record(message) == 1) {
                session.rollback();
            }
        }

        @JmsListener(destination = "checked")
        @Transactional
        public void checked(TextMessage message) throws Exception {
            if (record(message) == 1) {
                throw new IOException("Failing as asked");
            }
        }

        @JmsListener(destination = "strict")
        @Transactional(isolation = Isolation.REPEATABLE_READ)
        public void strict(TextMessage message) throws JMSException {
            seen.add(database.execute((ConnectionCallback<Integer>) Connection::getTransactionIsolation));
            record(message);
        }

        @JmsListener(destination = "never")
        @Transactional(propagation = Propagation.NEVER)
        public void never(TextMessage message) throws JMSException {
            record(message);
        }

        @JmsListener(destination = "reading")
        @Transactional(readOnly = true)
        public void reading(String text) {
            seen.add(TransactionSynchronizationManager.isCurrentTransactionReadOnly());
        }

        @JmsListener(destination = "questions")
        public String answer(String question) {
            return "re " + question;
        }
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void aListenerThatRollsBackOrThrowsGetsItsMessageAgainAndLeavesNoRow(boolean jpa) {
        start(jpa, List.of("logging.level.org.springframework.jms=OFF"), Listeners.class);

        for (String queue : List.of("rollsBack", "checked")) {
            jms.convertAndSend(queue, queue);
            await().until(() -> stepsOf(queue), List.of(2)::equals);
        }
    }

    @ParameterizedTest(name = "JPA: {0}")
    @ValueSource(booleans = {false, true})
    void aListenersOwnTransactionalAttributesHold(boolean jpa) {
        start(jpa, List.of(), Listeners.class);

        for (String queue : List.of("strict", "never")) {
            jms.convertAndSend(queue, queue);
            await().until(() -> stepsOf(queue), List.of(1)::equals);
        }
        jms.convertAndSend("reading", "text");

        await().until(
                        context.getBean(Listeners.class)::seen,
                        List.of(Connection.TRANSACTION_REPEATABLE_READ, true)::equals);
    }

    @Test
    void aRequestInATransactionGetsItsReply() {
        start(false, List.of(), Listeners.class);
        jms.setReceiveTimeout(30_000);
        JmsMessagingTemplate requests = new JmsMessagingTemplate(jms);

        commit(() -> assertThat(requests.convertSendAndReceive("questions", "text", String.class))
                .isEqualTo("re text"));
    }

    @Test
    void aListenerThatIsRegisteredLaterHasOneCommitToo() {
        start(false, "logging.level.org.springframework.jms=OFF");
        AtomicInteger calls = new AtomicInteger();
        SimpleJmsListenerEndpoint endpoint = new SimpleJmsListenerEndpoint();
        endpoint.setId("late");
        endpoint.setDestination("late");
        endpoint.setMessageListener(message -> {
            database.update("INSERT INTO steps VALUES ('late', ?)", calls.incrementAndGet());
            if (calls.get() == 1) {
                throw new IllegalStateException("Failing as asked");
            }
        });

        context.getBean(JmsListenerEndpointRegistry.class)
                .registerListenerContainer(endpoint, context.getBean(DefaultJmsListenerContainerFactory.class), true);
        jms.convertAndSend("late", "text");

        await().until(() -> stepsOf("late"), List.of(2)::equals);
    }

    @Test
    void aTemplateOnACachingFactoryJoinsEachTransactionWithOneSession() {
        start(false);
        JmsTemplate cached = new JmsTemplate(new CachingConnectionFactory(context.getBean(ConnectionFactory.class)));

        rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> cached.convertAndSend("out", "undone"));
        commit(() -> cached.convertAndSend("out", "committed"));
        cached.convertAndSend("out", "alone");

        assertThat(drain()).containsExactly("committed", "alone");
    }

    @Configuration(proxyBeanMethods = false)
    static class LazyManager {
        @Bean
        JdbcTransactionManager transactionManager(DataSource dataSource) {
            return new JdbcTransactionManager(new LazyConnectionDataSourceProxy(dataSource));
        }
    }

    @Test
    void aSendFollowsATransactionOnAWrapperOfTheDataSource() {
        start(false, List.of(), LazyManager.class);

        rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
            assertThat(stepsOf("none")).isEmpty();
            send("undone");
        });
        commit(() -> send("committed"));

        assertThat(drain()).containsExactly("committed");
    }

    @Configuration(proxyBeanMethods = false)
    static class JmsManager {
        @Bean
        JmsTransactionManager transactionManager(ConnectionFactory factory) {
            return new JmsTransactionManager(factory);
        }
    }

    @Test
    void aListenerHasOneCommitWhereTheOnlyManagerIsForJms() {
        start(false, List.of("logging.level.org.springframework.jms=OFF"), Listeners.class, JmsManager.class);

        jms.convertAndSend("checked", "checked");

        await().until(() -> stepsOf("checked"), List.of(2)::equals);
    }

    @Test
    void aLazyApplicationsDurableSubscriberHasOneCommit() {
        start(
                false,
                List.of("logging.level.org.springframework.jms=OFF", "spring.main.lazy-initialization=true"),
                Subscriber.class);
        try (JMSContext own = context.getBean(ConnectionFactory.class).createContext()) {
            own.createSharedDurableConsumer(own.createTopic("news"), "readers").close();
            own.createProducer().send(own.createTopic("news"), "news");
        }

        await().until(() -> stepsOf("news"), List.of(2)::equals);
    }

    @Lazy(false)
    @Configuration(proxyBeanMethods = false)
    static class Subscriber {
        private final Listeners listeners;

        Subscriber(JdbcTemplate database) {
            this.listeners = new Listeners(database);
        }

        @Bean
        static SimpleJmsListenerContainerFactory topics(ConnectionFactory factory) {
            SimpleJmsListenerContainerFactory containers = new SimpleJmsListenerContainerFactory();
            containers.setConnectionFactory(factory);
            containers.setSessionTransacted(true);
            containers.setSubscriptionDurable(true);
            containers.setSubscriptionShared(true);
            return containers;
        }

        @JmsListener(destination = "news", subscription = "readers", containerFactory = "topics")
        public void read(TextMessage message) throws Exception {
            listeners.checked(message);
        }
    }
}
