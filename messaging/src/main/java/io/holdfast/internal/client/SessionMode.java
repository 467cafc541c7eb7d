package io.holdfast.internal.client;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.xa.Transaction;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** How a session's sends and receives take effect. In a container the mode follows the caller's transaction. */
interface SessionMode {

    /** Returns the constant that {@link Session#getAcknowledgeMode()} gives. */
    int code();

    /** Says whether a send waits for a commit. */
    default boolean isInTransaction() {
        return code() == Session.SESSION_TRANSACTED;
    }

    /** Refuses a send or a receive that could not be taken, before any work is done for it. */
    void checkTransactionSize() throws JMSException;

    void send(Change.Add add) throws JMSException;

    /** Says whether a send would commit together with a receive. */
    default boolean isConsuming() throws JMSException {
        return false;
    }

    interface Work<T> {
        T in(Transaction transaction) throws JMSException;
    }

    /** Runs the work in the session's transaction, or else in one of its own. */
    <T> T within(Work<T> work) throws JMSException;

    /** Takes over a delivery before the application sees it. After an exception the caller still owns the delivery. */
    void receive(Delivery delivery) throws JMSException;

    /** Called once the application has the message. Throws {@link StoreException} if the acknowledgement fails. */
    default void processed() {}

    /** Called when a message listener has thrown. */
    default void processingFailed() {}

    /** Says whether a receive is final as soon as it returns. */
    default boolean isAutomatic() {
        return false;
    }

    default void acknowledge() throws JMSException {}

    void commit() throws JMSException;

    void rollback() throws JMSException;

    void recover() throws JMSException;

    void close();
}
