package io.holdfast.jms;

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
    class Sharing extends SharedQueueContract {
        Sharing() {
            super(emptyStore());
        }
    }

    @Nested
    class Topics extends ClusterTopicContract {
        Topics() {
            super(emptyStore());
        }
    }

    @Nested
    class Roles extends RoleContract {
        Roles() {
            super(emptyStore());
        }
    }

    @Nested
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
