package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Container;
import io.holdfast.internal.context.Contexts;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.xa.HostTransaction;
import io.holdfast.internal.xa.JoinedTransaction;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Plays a server for one thread: Holdfast joins each transaction of one JDBC connection. */
final class OneCommit implements Container.Joining, HostTransaction {
    /** Has a row for each message that such a transaction has relayed. */
    static final String TABLE = "relayed";

    private final NodeHandle handle;
    private final Settings settings;
    private @Nullable Connection connection;
    private @Nullable JoinedTransaction joined;

    interface Work {
        /** Returns whether to commit. */
        boolean run() throws JMSException, SQLException;
    }

    OneCommit(NodeHandle handle, Settings settings) {
        this.handle = handle;
        this.settings = settings;
    }

    JMSContext createContext() {
        return Contexts.open(
                new Client(handle, settings).connectManaged(this, null, closed -> {}), JMSContext.AUTO_ACKNOWLEDGE);
    }

    /** Returns whether the work has committed. A failure has the error code {@code OUTCOME_UNKNOWN} if it may have. */
    boolean run(Work work) throws JMSException {
        JoinedTransaction transaction = new JoinedTransaction(handle.node(), this);
        joined = transaction;
        String failure = "ROLLED_BACK";
        boolean committed = false;
        try {
            Connection open = connection();
            if (work.run()) {
                transaction.beforeCommit();
                failure = "OUTCOME_UNKNOWN";
                open.commit();
                committed = true;
            }
            return committed;
        } catch (SQLException | StoreException e) {
            throw new JMSRuntimeException(e.getMessage(), failure, e);
        } finally {
            if (!committed) {
                disconnect();
            }
            transaction.ended(committed);
        }
    }

    void insert(List<String> ids) throws SQLException {
        try (PreparedStatement insert = connection().prepareStatement("INSERT INTO " + TABLE + " (id) VALUES (?)")) {
            for (String id : ids) {
                insert.setString(1, id);
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private Connection connection() throws SQLException {
        if (connection == null) {
            connection = DriverManager.getConnection(
                    settings.text(Setting.STORE_URL),
                    settings.text(Setting.STORE_USER),
                    settings.text(Setting.STORE_PASSWORD));
            connection.setAutoCommit(false);
        }
        return connection;
    }

    private void disconnect() {
        try (Connection open = connection) {
            if (open != null) {
                open.rollback();
            }
        } catch (SQLException gone) {
            System.getLogger("load").log(System.Logger.Level.INFO, gone.toString());
        } finally {
            connection = null;
        }
    }

    @Override
    public boolean threadHasTransaction() {
        return true;
    }

    @Override
    public Optional<JoinedTransaction> join() {
        return Optional.ofNullable(joined);
    }

    @Override
    public void withConnection(Consumer<Object> work) {
        work.accept(requireNonNull(connection));
    }

    /** {@link JoinedTransaction#beforeCommit} then throws. */
    @Override
    public void setRollbackOnly() {}
}
