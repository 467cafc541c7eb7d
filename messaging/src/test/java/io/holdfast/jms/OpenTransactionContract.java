package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import jakarta.jms.JMSConsumer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds only where readers do not wait for writers: an application's open transaction delays nothing but its own messages. */
abstract class OpenTransactionContract extends OnCluster {
    OpenTransactionContract(Map<String, String> store) {
        super(store);
    }

    @ParameterizedTest
    @ValueSource(
            ints = {
                Connection.TRANSACTION_READ_COMMITTED,
                Connection.TRANSACTION_REPEATABLE_READ,
                Connection.TRANSACTION_SERIALIZABLE
            })
    void aTransactionThatHangsInItsCommitHoldsUpNeitherOthersNorATakeover(int level) throws SQLException {
        TestNode former = master("leaseMillis", ENDLESS);
        TestNode client = standby("canBeMaster", "false");
        former.update("CREATE TABLE invoice (id INTEGER)");
        try (JdbcHost hanging = new JdbcHost(client);
                JdbcHost other = new JdbcHost(client)) {
            hanging.connection.setTransactionIsolation(level);
            other.connection.setTransactionIsolation(level);
            former.send("held");
            JoinContract.answer(hanging);
            hanging.beginCommit();

            former.close();
            TestNode heir = master();
            JMSConsumer replies = context(heir).createConsumer(REPLIES);
            for (String text : numbered(5)) {
                heir.send(text);
                JoinContract.answer(other);
                other.commit();
                assertThat(next(replies)).isEqualTo("re " + text);
            }

            hanging.finishCommit(true);
            assertThat(next(replies)).isEqualTo("re held");
            soon().until(() -> heir.count("HF_MESSAGE") + heir.count("HF_GRANT") == 0);
        }
    }

    @Test
    void aReceiveAfterTheSnapshotEitherCommitsOrComesAgain() throws SQLException {
        TestNode master = master();
        master.update("CREATE TABLE invoice (id INTEGER)");
        try (JdbcHost host = new JdbcHost(master)) {
            host.connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            master.send("a");
            host.execute("SELECT * FROM invoice");
            JoinContract.answer(host);

            Throwable failure = catchThrowable(host::commit);

            assertThat(drain(master, REPLIES)).isEqualTo(failure == null ? List.of("re a") : List.of());
            assertThat(master.drain()).isEqualTo(failure == null ? List.of() : List.of("a#2"));
        }
    }

    @Test
    void aSqlRowThatCommitsLateIsNotMissed() throws SQLException {
        TestNode master = master();
        JMSConsumer consumer = context(master).createConsumer(QUEUE);
        try (JdbcHost slow = new JdbcHost(master)) {
            slow.execute(SqlSendContract.insert("late"));
            for (String text : numbered(3)) {
                master.update(SqlSendContract.insert(text));
            }
            assertThat(take(consumer, 3)).isEqualTo(numbered(3));

            slow.commit();
        }

        assertThat(next(consumer)).isEqualTo("late");
    }
}
