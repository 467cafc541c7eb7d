package io.holdfast.jms;

import org.junit.jupiter.api.Nested;

/** Adds what holds on PostgreSQL, MySQL and MariaDB. */
abstract class ServerClusterContract extends ClusterContract {
    @Nested
    class OpenTransactions extends OpenTransactionContract {
        OpenTransactions() {
            super(emptyStore());
        }
    }

    @Nested
    class Views extends ViewContract {
        Views() {
            super(emptyStore());
        }
    }
}
