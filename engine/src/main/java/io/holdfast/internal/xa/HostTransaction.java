package io.holdfast.internal.xa;

import java.util.function.Consumer;

/** The application's own transaction on the store's database, as a server or a framework presents it. */
public interface HostTransaction {
    /** Runs the work with the transaction's JDBC connection, on the calling thread. A failure is a {@code StoreException}. */
    void withConnection(Consumer<Object> work);

    void setRollbackOnly();
}
