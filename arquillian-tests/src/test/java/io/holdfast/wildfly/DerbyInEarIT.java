package io.holdfast.wildfly;

import org.junit.jupiter.api.Test;

/** The adapter inside an .ear, with no store set. */
class DerbyInEarIT extends AdapterInEarContract {
    @Override
    void addDatabases() throws Exception {
        installation.run(Build.ordersOnDerby());
    }

    @Test
    void messageStoreWorksInTheCallersTransaction() throws Exception {
        StoreChecks.on(installation).changesCommitAndRollBackWithTheCaller();
    }
}
