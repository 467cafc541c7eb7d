package io.holdfast.internal.client;

import io.holdfast.internal.xa.HoldfastXAResource;
import io.holdfast.internal.xa.JoinedTransaction;
import java.util.Optional;

/** What a managed connection needs to know from the application server. */
public sealed interface Container {
    /** For a factory whose sessions never take part in a transaction. */
    Container NO_TRANSACTIONS = new Joining() {
        @Override
        public boolean threadHasTransaction() {
            return false;
        }

        @Override
        public Optional<JoinedTransaction> join() {
            return Optional.empty();
        }
    };

    /** Says whether the calling thread has a transaction, even one that has timed out. */
    boolean threadHasTransaction();

    /** A server that enlists the connection's XAResource. */
    non-sealed interface Enlisting extends Container {
        /**
         * Returns the resource of the pooled connection that the handle belongs to at the moment. If the calling thread
         * has a transaction that the resource is not working on, the resource has been told that it
         * {@linkplain HoldfastXAResource#missed missed} it.
         */
        HoldfastXAResource xaResource();
    }

    /** A server whose transactions Holdfast joins through their JDBC connection. */
    non-sealed interface Joining extends Container {
        /** Joins the calling thread's transaction. Returns nothing if that transaction takes no more work, or throws a {@code StoreException}. */
        Optional<JoinedTransaction> join();
    }
}
