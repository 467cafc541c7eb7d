package io.holdfast.internal.client;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.xa.JoinedTransaction;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A plain session under a framework such as Spring. Sends and receives go to the calling thread's transaction while there is
 * one, and otherwise to the session's own mode.
 */
public final class FollowingMode implements SessionMode {
    private final Node node;
    private final SessionMode own;
    private final Container.Joining framework;
    private final SessionMode joined;

    /** The framework's transaction that has work of this session's since its last commit. */
    private volatile @Nullable JoinedTransaction touched;

    FollowingMode(Node node, SessionMode own, Container.Joining framework) {
        this.node = node;
        this.own = own;
        this.framework = framework;
        this.joined = new JoinedMode(node, framework);
    }

    /** Returns the mode of a transacted session, perhaps a wrapped one, that follows that framework's transactions. */
    public static Optional<FollowingMode> ofTransacted(Session session, Container.Joining framework)
            throws JMSException {
        HoldfastSession found = SessionHandle.behind(session).orElse(null);
        return found != null
                        && found.mode() instanceof FollowingMode mode
                        && mode.framework.equals(framework)
                        && mode.own instanceof LocalMode
                ? Optional.of(mode)
                : Optional.empty();
    }

    /** Comes before the framework begins a transaction for {@link #moveWorkTo}, since that transaction's snapshot must show the grants. */
    public void obtainGrants() throws JMSException {
        try {
            node.awaitWrite(((LocalMode) own).transaction().obtainGrants());
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    /** Leaves what the session has received since its last commit for that transaction to commit. */
    public void moveWorkTo(JoinedTransaction transaction) {
        touched = transaction;
        transaction.adopt(((LocalMode) own).takeCurrent());
    }

    /** A request must go out before its reply can come, so it waits for no commit unless the session is transacted. */
    SessionMode whileAwaitingReplies() {
        return own.isInTransaction() ? this : own;
    }

    private SessionMode current() {
        if (!framework.threadHasTransaction()) {
            return own;
        }
        touched = framework.join().orElse(null);
        return joined;
    }

    @Override
    public int code() {
        return own.code();
    }

    @Override
    public boolean isInTransaction() {
        return own.isInTransaction() || framework.threadHasTransaction();
    }

    @Override
    public void checkTransactionSize() throws JMSException {
        current().checkTransactionSize();
    }

    @Override
    public void send(Change.Add add) throws JMSException {
        current().send(add);
    }

    @Override
    public boolean isConsuming() throws JMSException {
        return current().isConsuming();
    }

    @Override
    public <T> T within(Work<T> work) throws JMSException {
        return current().within(work);
    }

    @Override
    public void receive(Delivery delivery) throws JMSException {
        current().receive(delivery);
    }

    @Override
    public void processed() {
        own.processed();
    }

    @Override
    public void processingFailed() {
        own.processingFailed();
    }

    @Override
    public boolean isAutomatic() {
        return own.isAutomatic();
    }

    @Override
    public void acknowledge() throws JMSException {
        own.acknowledge();
    }

    @Override
    public void commit() throws JMSException {
        own.commit();
        touched = null;
    }

    /** What has gone to the framework's transaction can be undone only with all of that. */
    @Override
    public void rollback() throws JMSException {
        own.rollback();
        JoinedTransaction undone = touched;
        touched = null;
        if (undone != null) {
            undone.fail(StoreException.rejected("A session that worked in this transaction has rolled back"));
        }
    }

    @Override
    public void recover() throws JMSException {
        own.recover();
    }

    @Override
    public void close() {
        own.close();
    }
}
