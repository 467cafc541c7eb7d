package io.holdfast.jms;

import io.holdfast.testkit.FullSuite;
import java.util.Map;
import org.junit.jupiter.api.Nested;

/** What an application sees on every node of one database. A subclass says only where to find an empty database. */
abstract class ClusterContract {
    abstract Map<String, String> emptyStore();

    @Nested
    class Receiving extends StandbyReceivingContract {
        Receiving() {
            super(emptyStore());
        }
    }

    @Nested
    @FullSuite
    class Sharing extends SharedQueueContract {
        Sharing() {
            super(emptyStore());
        }
    }

    @Nested
    @FullSuite
    class Topics extends ClusterTopicContract {
        Topics() {
            super(emptyStore());
        }
    }

    @Nested
    @FullSuite
    class Roles extends RoleContract {
        Roles() {
            super(emptyStore());
        }
    }

    @Nested
    @FullSuite
    class Stores extends ClusterStoreContract {
        Stores() {
            super(emptyStore());
        }
    }

    @Nested
    class Joining extends JoinContract {
        Joining() {
            super(emptyStore());
        }
    }

    @Nested
    class SendingWithSql extends SqlSendContract {
        SendingWithSql() {
            super(emptyStore());
        }
    }
}
