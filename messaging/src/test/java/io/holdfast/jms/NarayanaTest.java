package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAJMSContext;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.derby.jdbc.EmbeddedXADataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two-phase commit between Holdfast and an application's own XA database, under standalone Narayana. */
@Timeout(120)
@FullSuite
class NarayanaTest {
    @TempDir
    static Path log;

    private static TransactionManager manager;

    @BeforeAll
    static void startNarayana() throws Exception {
        manager = StandaloneNarayana.start(log);
    }

    @Nested
    @Tag(TestStores.ANY)
    class WithAnEmbeddedStore extends Cases {
        @Override
        Map<String, String> emptyStore() {
            return TestStores.empty();
        }
    }

    @Nested
    class WithPostgres extends Cases {
        @AutoClose
        private static PostgresServer server;

        @BeforeAll
        static void startServer() {
            server = PostgresServer.startOrSkip();
        }

        @Override
        Map<String, String> emptyStore() {
            return server.newStore();
        }
    }

    abstract static class Cases {
        private final List<String> calls = new ArrayList<>();
        private TestNode node;
        private javax.sql.XAConnection orders;
        private Statement sql;

        abstract Map<String, String> emptyStore();

        @BeforeEach
        void open() throws SQLException {
            node = new TestNode(emptyStore());
            EmbeddedXADataSource source = new EmbeddedXADataSource();
            source.setDatabaseName("memory:" + UUID.randomUUID());
            source.setCreateDatabase("create");
            orders = source.getXAConnection();
            sql = orders.getConnection().createStatement();
            // Checked at prepare, which lets a test make the database vote no.
            sql.execute("CREATE TABLE orders (cents INT, CONSTRAINT paid CHECK (cents > 0) INITIALLY DEFERRED)");
            node.send("request");
        }

        @AfterEach
        void close() throws SQLException {
            node.close();
            orders.close();
        }

        private long rows() throws SQLException {
            try (Statement statement = orders.getConnection().createStatement();
                    ResultSet count = statement.executeQuery("SELECT COUNT(*) FROM orders")) {
                assertThat(count.next()).isTrue();
                return count.getLong(1);
            }
        }

        private void beginWork(int cents, Runnable beforeCommit) throws Exception {
            XAJMSContext context = node.factory.createXAContext();
            manager.begin();
            manager.getTransaction().enlistResource(new WatchedResource(context.getXAResource(), verb -> {
                calls.add(verb);
                if (verb.equals("commit")) {
                    beforeCommit.run();
                }
            }));
            manager.getTransaction().enlistResource(orders.getXAResource());
            context.createProducer()
                    .send(
                            QUEUE,
                            "reply to "
                                    + TestNode.show(
                                            context.createConsumer(QUEUE).receiveNoWait()));
            sql.getConnection().createStatement().execute("INSERT INTO orders VALUES (" + cents + ")");
        }

        @Test
        void aCommitGivesTheRowAndTheMessageInTwoPhases() throws Exception {
            beginWork(5, () -> {});

            manager.commit();

            assertThat(calls).containsSubsequence("start", "end", "prepare", "commit");
            assertThat(rows()).isOne();
            assertThat(node.drain()).containsExactly("reply to request");
        }

        @Test
        @Tag(TestStores.SQL)
        void aReceiveAndASendThroughTwoConnectionsAreOneBranchAndOnePhase() throws Exception {
            XAJMSContext receiving = node.factory.createXAContext();
            XAJMSContext sending = node.factory.createXAContext();
            JMSConsumer consumer = receiving.createConsumer(QUEUE);
            manager.begin();
            manager.getTransaction().enlistResource(receiving.getXAResource());
            manager.getTransaction().enlistResource(sending.getXAResource());
            sending.createProducer().send(QUEUE, "reply to " + TestNode.show(consumer.receiveNoWait()));
            long batch = node.query("SELECT last_batch FROM HF_LEASE");

            manager.commit();

            assertThat(node.query("SELECT last_batch FROM HF_LEASE")).isEqualTo(batch + 1);
            assertThat(node.drain()).containsExactly("reply to request");
        }

        @Test
        void aTransactionThatTimesOutUnderItsThreadRefusesTheSendAndGivesTheInputBack() throws Exception {
            manager.setTransactionTimeout(2);
            XAJMSContext context = node.factory.createXAContext();
            manager.begin();
            manager.setTransactionTimeout(0);
            manager.getTransaction().enlistResource(context.getXAResource());
            context.createConsumer(QUEUE).receiveNoWait();
            await().pollInSameThread().until(() -> manager.getStatus() == jakarta.transaction.Status.STATUS_ROLLEDBACK);

            assertThatThrownBy(() -> context.createProducer().send(QUEUE, "late"))
                    .isInstanceOf(TransactionRolledBackRuntimeException.class);

            assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);
            assertThat(node.drain()).containsExactly("request#2");
        }

        @Test
        void aRollbackGivesNeither() throws Exception {
            beginWork(5, () -> {});

            manager.rollback();

            assertThat(rows()).isZero();
            assertThat(node.drain()).containsExactly("request#2");
        }

        @Test
        void aNoFromTheDatabaseUndoesOurPreparedBranch() throws Exception {
            beginWork(-5, () -> {});

            assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);

            assertThat(calls).containsSubsequence("prepare", "rollback");
            assertThat(rows()).isZero();
            assertThat(node.drain()).containsExactly("request#2");
        }

        @Test
        void recoveryCommitsABranchWhoseNodeStoppedBetweenThePhases() throws Exception {
            beginWork(5, () -> node.close());
            manager.commit();
            node = node.restart();
            assertThat(rows()).isOne();
            assertThat(node.drain()).isEmpty();

            StandaloneNarayana.recoverWith(node.factory.createXAContext().getXAResource());

            assertThat(node.drain()).containsExactly("reply to request");
            assertThat(node.count("HF_BRANCH")).isZero();
        }
    }
}
