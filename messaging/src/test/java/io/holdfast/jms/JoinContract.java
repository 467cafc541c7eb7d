package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.admin.Administration;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends and receives that commit in the application's own transaction, on the master and on a standby. */
abstract class JoinContract extends OnCluster {
    private final List<JdbcHost> hosts = new ArrayList<>();
    TestNode master;

    JoinContract(Map<String, String> store) {
        super(store);
    }

    @BeforeEach
    void startMaster() throws SQLException {
        store.putAll(Map.of("maxDeliveries", "3", "redeliveryDelayMillis", "0"));
        master = master();
        master.update("CREATE TABLE invoice (id INTEGER)");
    }

    @AfterEach
    void closeHosts() throws SQLException {
        for (JdbcHost host : hosts) {
            host.close();
        }
    }

    TestNode node(boolean onStandby) {
        return onStandby ? standby() : master;
    }

    JdbcHost host(TestNode node) throws SQLException {
        hosts.add(new JdbcHost(node));
        return hosts.get(hosts.size() - 1);
    }

    /** Receives a message, writes a row and answers, and leaves the transaction open. */
    static String answer(JdbcHost host) throws SQLException {
        try (JMSConsumer consumer = host.jms.createConsumer(QUEUE)) {
            String text = next(consumer);
            host.execute("INSERT INTO invoice VALUES (1)");
            host.send(REPLIES, "re " + text);
            return text;
        }
    }

    void assertNothingIsLeft(TestNode node) {
        soon().until(() -> node.count("HF_MESSAGE") + node.count("HF_GRANT") + node.count("HF_INBOX") == 0);
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void receiveRowAndSendCommitOrRollBackTogether(boolean onStandby) throws SQLException {
        JdbcHost host = host(node(onStandby));
        master.send("a");

        assertThat(answer(host)).isEqualTo("a");
        host.beginCommit();
        host.rollback();
        assertThat(answer(host)).isEqualTo("a#2");
        host.commit();

        assertThat(drain(master, REPLIES)).containsExactly("re a#2");
        assertThat(master.count("invoice")).isOne();
        assertNothingIsLeft(master);
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void aCommitWhoseReplyIsLostIsNotRepeated(boolean onStandby) throws SQLException {
        JdbcHost host = host(node(onStandby));
        master.send("a", "b");
        answer(host);
        host.beginCommit();

        host.finishCommit(false);

        assertThat(answer(host)).isEqualTo("b");
        host.commit();
        assertThat(drain(master, REPLIES)).containsExactly("re a", "re b");
        assertNothingIsLeft(master);
    }

    @Test
    void aMessageThatKeepsRollingBackBecomesADeadLetter() throws SQLException {
        JdbcHost host = host(master);
        master.send("a");

        for (String expected : List.of("a", "a#2", "a#3")) {
            assertThat(answer(host)).isEqualTo(expected);
            host.rollback();
        }

        assertThat(next(context(master).createConsumer(new HoldfastQueue("DLQ"))))
                .isEqualTo("a");
    }

    @Test
    void workThatComesDuringTheCommitIsPartOfIt() throws SQLException {
        JdbcHost host = host(master);
        master.send("a");
        host.send(REPLIES, "early").beginCommit();

        answer(host);
        host.finishCommit(true);

        assertThat(drain(master, REPLIES)).containsExactly("early", "re a");
        assertNothingIsLeft(master);
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void oneProducersMessagesKeepTheirOrderWhicheverWayEachTakes(boolean onStandby) throws SQLException {
        TestNode node = node(onStandby);
        JdbcHost host = host(node);
        JMSProducer plain = context(node).createProducer();
        Random random = new Random(1);
        List<String> texts = numbered(120);

        for (String text : texts) {
            // At first no send is within a transaction that Holdfast does not see end, since that changes the way of
            // later sends.
            switch (random.nextInt(texts.indexOf(text) < 60 ? 2 : 3)) {
                case 0 -> plain.send(QUEUE, text);
                case 1 -> host.send(QUEUE, text).commit();
                default -> {
                    MessageStore.of(node.factory).sendWithin(host.connection, QUEUE, text);
                    host.connection.commit();
                }
            }
        }

        assertThat(master.drain()).isEqualTo(texts);
    }

    @Test
    void topicsLargeBodiesDuplicateKeysAndDelayWork() throws Exception {
        JdbcHost host = host(standby());
        JMSConsumer subscriber = context(master).createSharedDurableConsumer(TOPIC, "s");
        String large = "x".repeat(1_500_000);
        host.jms.createProducer().setDeliveryDelay(300).send(QUEUE, "late");
        host.jms
                .createProducer()
                .setProperty("HoldfastDedupId", "k")
                .send(QUEUE, "once")
                .send(QUEUE, "twice");
        host.send(TOPIC, large).send(QUEUE, large).commit();

        JMSConsumer consumer = context(master).createConsumer(QUEUE);
        List<Message> messages = Stream.generate(() -> consumer.receive(TestNode.TIMEOUT_MILLIS))
                .limit(3)
                .toList();
        assertThat(messages).extracting(TestNode::show).containsExactlyInAnyOrder("once", large, "late");
        for (Message message : messages) {
            assertThat(message.getJMSDeliveryTime()).isLessThanOrEqualTo(System.currentTimeMillis());
        }
        assertThat(next(subscriber)).isEqualTo(large);
        assertThat(consumer.receiveNoWait()).isNull();
    }

    @Test
    void sendsThatDoNotFitInMemoryAreWrittenEarlyAndTheReceiveIsNot() throws SQLException {
        JdbcHost host = host(master);
        master.send("a");
        answer(host);
        String large = "x".repeat(9_000_000);

        Stream.of(1, 2, 3, 4).forEach(number -> host.send(REPLIES, large));

        assertThat(host.has("HF_INBOX")).isTrue();
        assertThat(host.has("HF_GRANT WHERE state = 'OPEN'")).isTrue();

        host.rollback();
        assertThat(master.drain()).containsExactly("a#2");
        assertThat(drain(master, REPLIES)).isEmpty();
        assertThat(master.count("HF_CHUNK")).isZero();
    }

    @Test
    void aSendBetweenTheCommitAndItsCallbackDoesNotOvertake() throws SQLException {
        JdbcHost host = host(master);
        JMSProducer plain = context(master).createProducer();

        for (String text : numbered(20)) {
            host.send(QUEUE, text).beginCommit();
            host.connection.commit();
            plain.send(QUEUE, text + " after");
            host.finishCommit(true);
        }

        assertThat(master.drain())
                .isEqualTo(numbered(20).stream()
                        .flatMap(text -> Stream.of(text, text + " after"))
                        .toList());
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void aGroupStaysInOrderThroughRollbacks(boolean onStandby) throws SQLException {
        JdbcHost host = host(node(onStandby));
        numbered(6)
                .forEach(text -> host.jms
                        .createProducer()
                        .setProperty("JMSXGroupID", "g")
                        .send(QUEUE, text));
        host.commit();
        JMSConsumer consumer = host.jms.createConsumer(QUEUE);

        for (String text : numbered(6)) {
            assertThat(next(consumer)).isEqualTo(text);
            host.rollback();
            assertThat(next(consumer)).isEqualTo(text + "#2");
            host.commit();
        }

        assertNothingIsLeft(master);
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void changesByIdCommitWithTheTransaction(boolean onStandby) throws SQLException {
        JdbcHost host = host(node(onStandby));
        String kept = MessageStore.of(master.factory).add(QUEUE, "old");
        String gone = MessageStore.of(master.factory).add(QUEUE, "gone");
        MessageStore joined = MessageStore.of(host.jms);
        assertThat(joined.delete(kept)).isTrue();
        host.rollback();

        assertThat(joined.update(kept, "new")).isTrue();
        assertThat(joined.delete(gone)).isTrue();
        host.commit();

        assertThat(master.drain()).containsExactly("new");
    }

    @ParameterizedTest(name = "commits: {0}, standbyConsumes: {1}")
    @CsvSource({"true,true", "false,true", "true,false", "false,false"})
    void aTransactionOnTheMasterOutlivesItsLease(boolean commits, String standbyConsumes) throws SQLException {
        master.close();
        TestNode former = master("standbyConsumes", standbyConsumes, "leaseMillis", "2000");
        TestNode heir = standby();
        JdbcHost host = host(former);
        former.send("a");
        answer(host);

        try (Administration operator = new Administration(heir.settings(), List.of(heir.settings()))) {
            operator.handOver();
        }
        heir.awaitRole("MASTER");
        if (commits) {
            host.commit();
        } else {
            host.rollback();
        }

        assertThat(next(context(heir).createConsumer(commits ? REPLIES : QUEUE)))
                .isEqualTo(commits ? "re a" : "a#2");
        assertNothingIsLeft(heir);
    }

    @Test
    void aTransactionWhoseMessageWasTakenBackCannotCommit() throws SQLException {
        JdbcHost host = host(master);
        master.send("a");
        answer(host);
        master.update("UPDATE HF_GRANT SET state = 'REVOKED'");

        assertThatThrownBy(host::commit).hasMessageContaining("taken back");

        assertThat(master.drain()).containsExactly("a#2");
        assertThat(master.count("invoice")).isZero();
        assertThat(drain(master, REPLIES)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {Connection.TRANSACTION_REPEATABLE_READ, Connection.TRANSACTION_SERIALIZABLE})
    void aStricterIsolationLevelWorks(int level) throws SQLException {
        JdbcHost host = host(master);
        host.connection.setTransactionIsolation(level);
        master.send("a", "b");

        answer(host);
        host.commit();
        answer(host);
        host.commit();

        assertThat(drain(master, REPLIES)).containsExactly("re a", "re b");
        assertNothingIsLeft(master);
    }
}
