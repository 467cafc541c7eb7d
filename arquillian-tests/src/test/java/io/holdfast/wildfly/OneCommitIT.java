package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code joinDataSource} on PostgreSQL. The first tests share one boot, on a database that cannot prepare. */
@FullSuite
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OneCommitIT {
    private static final Map<String, List<String>> SENT_BY_STEPS = new TreeMap<>(Map.of(
            "row,inject", List.of("injected"),
            "factory,row,inject", List.of("from the factory", "injected"),
            "inject", List.of("injected"),
            "row", List.of(),
            "entity", List.of("from the flush"),
            "inject,entity", List.of("injected", "from the flush"),
            "entity,factory", List.of("from the factory", "from the flush")));

    private PostgresServer postgres;
    private Shop shop;
    private HoldfastConnectionFactory firstMaster;
    private HoldfastConnectionFactory observer;

    @BeforeAll
    void boot() throws Exception {
        postgres = PostgresServer.startOrSkip();
        restartDatabase("max_prepared_transactions = 0", "shared_preload_libraries = pg_stat_statements");
        // The statistics miss a COMMIT that the driver has prepared.
        shop = new Shop(
                Installation.stock("one-commit", Ports.anyFree()),
                postgres,
                "shop",
                url -> url + "?prepareThreshold=0");
        firstMaster = shop.node(true);
        firstMaster.createConnection().close();
        observer = shop.node(false);
        // These are the rights that docs/guides/transactions.md asks for.
        postgres.execute(
                shop.tables.url(),
                "CREATE EXTENSION pg_stat_statements",
                "CREATE ROLE shop LOGIN PASSWORD '" + postgres.password() + "'",
                "GRANT ALL ON steps TO shop",
                "GRANT SELECT ON HF_STORE TO shop",
                "GRANT INSERT ON HF_INBOX, HF_CHUNK TO shop",
                "GRANT SELECT, INSERT, UPDATE ON HF_GRANT TO shop");
        shop.deployOrdersAndScenarios();
        shop.start(Shop.PLAIN, Shop.PLAIN, "-Dwildfly.statistics-enabled=true");
    }

    private void restartDatabase(String... settings) {
        postgres.execute(
                postgres.createDatabase(),
                Stream.of(settings)
                        .map(setting -> "ALTER SYSTEM SET " + setting)
                        .toArray(String[]::new));
        postgres.stop();
        postgres.start();
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable open : new AutoCloseable[] {shop, observer, firstMaster, postgres}) {
            if (open != null) {
                open.close();
            }
        }
    }

    private List<String> drain(String queue) {
        try (JMSContext context = observer.createContext();
                JMSConsumer consumer = context.createConsumer(context.createQueue(queue))) {
            return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                    .takeWhile(Objects::nonNull)
                    .toList();
        }
    }

    private static String newTag() {
        return "t" + UUID.randomUUID();
    }

    private int commitsOfTheApplication() throws SQLException {
        return shop.tables.count(
                "pg_stat_statements, generate_series(1, calls) WHERE userid = CAST('shop' AS regrole) AND query = 'COMMIT'");
    }

    private Set<String> statementsOfTheApplication() throws SQLException {
        return shop.tables.column(
                "SELECT calls || ' ' || query FROM pg_stat_statements WHERE userid = CAST('shop' AS regrole)");
    }

    private long committedByTheManager() throws IOException {
        return new Management(shop.installation.ports())
                .read("/subsystem=transactions", "number-of-committed-transactions")
                .asLong();
    }

    private long beansMade() throws IOException {
        long made = 0;
        for (String bean : List.of(
                "stateless-session-bean=Till", "message-driven-bean=Payments", "message-driven-bean=Shipments")) {
            made += new Management(shop.installation.ports())
                    .read("/deployment=shop.war/subsystem=ejb3/" + bean, "pool-create-count")
                    .asLong();
        }
        return made;
    }

    /** A record that is written and deleted again still changes its folder. */
    private Map<Path, FileTime> transactionRecords() throws IOException {
        Map<Path, FileTime> times = new TreeMap<>();
        try (Stream<Path> files = Files.walk(shop.transactionLog())) {
            for (Path file : files.filter(path -> path.toString().contains("AtomicAction"))
                    .toList()) {
                times.put(file, Files.getLastModifiedTime(file));
            }
        }
        return times;
    }

    @Order(1)
    @ParameterizedTest(name = "as master: {0}")
    @ValueSource(booleans = {false, true})
    void eachTransactionIsOneCommitOnEitherNode(boolean asMaster) throws Exception {
        if (asMaster) {
            firstMaster.close();
            Deadlines.until(() -> assertThat(shop.output()).contains("is master of"));
        }
        assertOrdersTakeThreeCommitsEach();
        for (String by : List.of("cdi", "user")) {
            for (Map.Entry<String, List<String>> steps : SENT_BY_STEPS.entrySet()) {
                assertCommitsOrRollsBackWhole(by, steps.getKey(), steps.getValue());
            }
        }
        assertTopicsAndReceivesJoin();
        assertABeanOnATopicJoins();
    }

    private void assertOrdersTakeThreeCommitsEach() throws Exception {
        String tag = newTag();
        int commits = commitsOfTheApplication();
        long committed = committedByTheManager();
        long beans = beansMade();
        Map<Path, FileTime> records = transactionRecords();

        shop.place(tag, 20);

        Deadlines.until(() -> {
            assertThat(shop.tables.count("steps WHERE tag LIKE '" + tag + "%'")).isEqualTo(60);
            assertThat(shop.waiting()).isZero();
            assertThat(commitsOfTheApplication() - commits)
                    .as("commits among %s", statementsOfTheApplication())
                    .isEqualTo(60);
            // WildFly makes each instance of a bean in a transaction of its own, which is empty.
            assertThat(committedByTheManager() - committed).isEqualTo(60 + beansMade() - beans);
        });
        assertThat(transactionRecords()).isEqualTo(records);
    }

    private void assertCommitsOrRollsBackWhole(String by, String steps, List<String> sent) throws Exception {
        String tag = newTag();
        assertThat(shop.run(by, tag, steps + ",fail").body()).contains("Failing as asked");
        int commits = commitsOfTheApplication();

        shop.run(by, tag, steps).bodyOfSuccess();

        assertThat(drain(tag)).as("%s by %s", steps, by).isEqualTo(sent);
        assertThat(shop.rows(tag)).isEqualTo(steps.equals("inject") ? 0 : 1);
        assertThat(commitsOfTheApplication() - commits).isOne();
    }

    private void assertTopicsAndReceivesJoin() throws Exception {
        String tag = newTag();
        try (JMSContext context = observer.createContext();
                JMSConsumer subscriber = context.createConsumer(context.createTopic(tag))) {
            context.createProducer().send(context.createQueue(tag), "question");
            assertThat(shop.run("user", tag, "receive,publish,row,fail").body()).contains("Failing as asked");

            shop.run("user", tag, "receive,publish,row").bodyOfSuccess();

            assertThat(subscriber.receiveBody(String.class, 30_000)).isEqualTo("published");
            assertThat(shop.rows(tag)).as("the row, by the time of its message").isOne();
            assertThat(subscriber.receiveNoWait()).isNull();
            assertThat(drain(tag)).containsExactly("re question");
        }
    }

    private void assertABeanOnATopicJoins() throws Exception {
        String tag = newTag();
        int commits = commitsOfTheApplication();
        try (JMSContext context = observer.createContext()) {
            context.createProducer().send(context.createTopic("news"), tag);
        }

        Deadlines.until(() -> {
            assertThat(shop.rows(tag)).isOne();
            assertThat(shop.waiting()).isZero();
            assertThat(commitsOfTheApplication() - commits).isOne();
        });
    }

    @Order(2)
    @Test
    void aNestedTransactionCommitsByItself() throws Exception {
        String tag = newTag();
        assertThat(shop.run("cdi", tag, "factory,row,nested,fail").body()).contains("Failing as asked");
        assertThat(drain(tag)).containsExactly("nested");
        assertThat(shop.rows(tag)).isOne();

        shop.run("cdi", tag, "factory,nested,inject").bodyOfSuccess();
        assertThat(drain(tag)).containsExactly("nested", "from the factory", "injected");
    }

    @Order(2)
    @ParameterizedTest
    @ValueSource(strings = {"row,factory,outlive", "row,factory,outlive,factory", "outlive,factory"})
    void aTransactionThatTimesOutSendsNothing(String steps) throws Exception {
        String tag = newTag();

        assertThat(shop.run("user", tag, steps).body())
                .contains(steps.endsWith("factory") ? "timing out" : "RollbackException");

        assertThat(drain(tag)).isEmpty();
        assertThat(shop.rows(tag)).isZero();
    }

    @Order(2)
    @ParameterizedTest
    @ValueSource(strings = {"row,doom,receive", "receive,row,doom,inject", "receive,row,outlive"})
    void aTransactionThatCannotCommitGivesBackWhatItReceived(String steps) throws Exception {
        String tag = newTag();
        try (JMSContext context = observer.createContext()) {
            context.createProducer().send(context.createQueue(tag), "question");

            assertThat(shop.run("user", tag, steps).status()).isEqualTo(500);

            assertThat(context.createConsumer(context.createQueue(tag)).receiveBody(String.class, 30_000))
                    .isEqualTo("question");
        }
        assertThat(drain(tag)).isEmpty();
        assertThat(shop.rows(tag)).isZero();
    }

    @Order(2)
    @Test
    void aBeanThatThrowsIsRetriedAndThenDeadLettered() throws Exception {
        try (JMSContext context = observer.createContext()) {
            context.createProducer().send(context.createQueue("payments"), "poison");

            Message letter = context.createConsumer(context.createQueue("DLQ")).receive(30_000);

            assertThat(letter.getStringProperty("HoldfastReason")).contains("delivered 3 times");
            assertThat(letter.getStringProperty("HoldfastException")).isEqualTo("java.lang.IllegalStateException");
            assertThat(letter.getStringProperty("HoldfastExceptionMessage")).isEqualTo("Failing as asked");
            assertThat(letter.getStringProperty("HoldfastStack"))
                    .startsWith("at io.holdfast.wildfly.shop.Payments.onMessage(");
            assertThat(shop.output())
                    .contains("Delivery 3 of message %s, sent to queue://payments, has failed"
                            .formatted(letter.getJMSMessageID()));
            assertThat(shop.rows("poison")).isZero();
        }
    }

    @Order(2)
    @Test
    void aDeadLetterNamesTheExceptionOfACommitThatFailed() throws Exception {
        postgres.execute(shop.tables.url(), """
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''Refused at the commit''; END';
            CREATE CONSTRAINT TRIGGER late AFTER INSERT ON steps INITIALLY DEFERRED
              FOR EACH ROW WHEN (NEW.tag = 'refused') EXECUTE FUNCTION refuse()""");
        try (JMSContext context = observer.createContext()) {
            context.createProducer().send(context.createQueue("payments"), "refused");

            Message letter = context.createConsumer(context.createQueue("DLQ")).receive(30_000);

            assertThat(letter.getStringProperty("HoldfastExceptionMessage") + letter.getStringProperty("HoldfastStack"))
                    .contains("Refused at the commit");
        }
    }

    @Order(2)
    @ParameterizedTest
    @CsvSource({
        "'otherRow,inject', another non-XA resource",
        "'inject,row,otherXaRow', cannot commit atomically",
        "'inject,otherXaRow', cannot commit atomically"
    })
    void aTransactionThatCannotBeAtomicIsRefused(String steps, String cause) throws Exception {
        String tag = newTag();

        assertThat(shop.run("user", tag, steps).body()).contains(cause);

        assertThat(drain(tag)).isEmpty();
        assertThat(shop.rows(tag) + shop.otherTables.count("steps")).isZero();
    }

    @Order(3)
    @ParameterizedTest
    @CsvSource({"java:/OtherDS, same database and schema", "java:/LooseDS, Set jta=true"})
    void aWrongDataSourceIsRefusedAndUsesUpNoDelivery(String joined, String cause) throws Exception {
        shop.start(Shop.PLAIN, joined);
        Deadlines.until(() -> assertThat(shop.output()).containsPattern("ERROR.*" + cause));
        try (JMSContext context = observer.createContext()) {
            context.createProducer().send(context.createQueue("payments"), "waiting");

            assertThat(shop.run("user", newTag(), "inject").body()).contains(cause);

            assertThat(context.createConsumer(context.createQueue("payments"))
                            .receive(30_000)
                            .getJMSRedelivered())
                    .isFalse();
        }
    }

    @Order(3)
    @Test
    void beansWorkWhenSerializable() throws Exception {
        shop.start(Shop.PLAIN, Shop.PLAIN, "-Dshop.isolation=TRANSACTION_SERIALIZABLE", "-Dshop.maxDeliveries=1000");
        String tag = newTag();

        shop.place(tag, 50);

        Deadlines.until(() -> assertThat(shop.waiting()).isZero());
        assertThat(shop.tables.count("steps WHERE tag LIKE '" + tag + "%'")).isEqualTo(150);
    }

    @Order(4)
    @Test
    void anXaDataSourceCommitsWithAThirdResource() throws Exception {
        shop.close();
        restartDatabase("max_prepared_transactions = 10");
        shop.start(Shop.XA, Shop.XA);
        String tag = newTag();
        Map<Path, FileTime> records = transactionRecords();
        shop.run("user", tag, "inject,row").bodyOfSuccess();
        assertThat(transactionRecords()).as("alone, it commits in one phase").isEqualTo(records);

        shop.run("user", tag, "inject,row,otherXaRow").bodyOfSuccess();
        // The other database now refuses at its prepare, when the message has been written.
        postgres.execute(shop.otherTables.url(), "ALTER TABLE steps ADD UNIQUE (tag) DEFERRABLE INITIALLY DEFERRED");
        assertThat(shop.run("user", tag, "factory,row,otherXaRow").body()).contains("RollbackException");

        assertThat(drain(tag)).containsExactly("injected", "injected");
        assertThat(shop.rows(tag)).isEqualTo(2);
        assertThat(shop.otherTables.count("steps")).isOne();
        assertThat(transactionRecords()).as("two resources are logged").isNotEqualTo(records);
    }
}
