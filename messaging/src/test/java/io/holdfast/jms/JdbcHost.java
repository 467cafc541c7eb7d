package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Container;
import io.holdfast.internal.context.Contexts;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.internal.xa.HostTransaction;
import io.holdfast.internal.xa.JoinedTransaction;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.function.Consumer;

/** Plays a server whose transactions Holdfast joins: one JDBC connection, and one transaction after another on it. */
final class JdbcHost implements Container.Joining, HostTransaction, AutoCloseable {
    final Connection connection;
    final JMSContext jms;
    private final NodeHandle handle;
    private JoinedTransaction joined;
    private boolean rollbackOnly;

    JdbcHost(TestNode node) throws SQLException {
        handle = NodeHandle.open(node.settings(), ThreadScheduler.onDaemonThreads());
        connection = node.jdbc();
        connection.setAutoCommit(false);
        jms = Contexts.open(
                new Client(handle, node.settings()).connectManaged(this, null, closed -> {}),
                JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public boolean threadHasTransaction() {
        return true;
    }

    @Override
    public Optional<JoinedTransaction> join() {
        if (joined == null) {
            joined = new JoinedTransaction(handle.node(), this);
        }
        return Optional.of(joined);
    }

    @Override
    public void withConnection(Consumer<Object> work) {
        work.accept(connection);
    }

    @Override
    public void setRollbackOnly() {
        rollbackOnly = true;
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    boolean has(String rows) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("SELECT 1 FROM " + rows)) {
            return found.next();
        }
    }

    JdbcHost send(Destination destination, String text) {
        jms.createProducer().send(destination, text);
        return this;
    }

    /** Leaves the transaction open, as a JPA flush finds it. */
    void beginCommit() {
        join().orElseThrow().beforeCommit();
    }

    void commit() throws SQLException {
        try {
            beginCommit();
        } catch (StoreException e) {
            rollback();
            throw e;
        }
        finishCommit(true);
    }

    /** @param heard false if the reply is lost, which a server reports as a rollback */
    void finishCommit(boolean heard) throws SQLException {
        assertThat(rollbackOnly).as("marked for rollback").isFalse();
        connection.commit();
        end(heard);
    }

    void rollback() throws SQLException {
        connection.rollback();
        end(false);
    }

    private void end(boolean committed) {
        join().orElseThrow().ended(committed);
        joined = null;
        rollbackOnly = false;
    }

    @Override
    public void close() throws SQLException {
        if (!connection.isClosed()) {
            try (connection;
                    jms) {
                rollback();
            } finally {
                handle.close();
            }
        }
    }
}
