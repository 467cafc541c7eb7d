package io.holdfast.internal.cli;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

@FullSuite
class RepairOnPostgresTest {
    @AutoClose
    private static PostgresServer server;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    @Nested
    class BehindAJournal extends RepairContract {
        @Override
        Cli emptyStore() {
            return new Cli(server.newStore())
                    .with("journalDirectory", folder.toString())
                    .with("segmentBytes", "1MiB");
        }
    }

    /** The dead letters and the target of a move are in another store than their source. */
    @Nested
    class BesideAnotherStore extends RepairContract {
        @Override
        Cli emptyStore() {
            return new Cli(server.newStore())
                    .with("stores.other.storeUrl", "journal:" + folder)
                    .with("segmentBytes", "1MiB")
                    .with("stores.other.destinations", "parked,DLQ");
        }
    }
}
