package io.holdfast.testkit;

import java.util.Map;
import org.junit.jupiter.api.Nested;

/** What every Store promises. A subclass says only where to find an empty one. */
public abstract class StoreContract {
    /** Returns the settings of a Store that holds nothing yet. */
    protected abstract Map<String, String> emptyStore();

    /** Is called with each test's settings once its Stores are closed. */
    protected void discard(Map<String, String> used) {}

    /** More messages than most databases take as parameters of one statement. */
    protected int largeBatch() {
        return 2500;
    }

    @Nested
    class Messages extends MessageContract {
        Messages() {
            super(StoreContract.this);
        }
    }

    @Nested
    class LargeBodies extends BodyContract {
        LargeBodies() {
            super(StoreContract.this);
        }
    }

    @Nested
    class Branches extends BranchContract {
        Branches() {
            super(StoreContract.this);
        }
    }

    @Nested
    class Posts extends InboxContract {
        Posts() {
            super(StoreContract.this);
        }
    }

    @Nested
    class Fence extends FenceContract {
        Fence() {
            super(StoreContract.this);
        }
    }

    @Nested
    class Elections extends ElectionContract {
        Elections() {
            super(StoreContract.this);
        }
    }

    @Nested
    class Routing extends RoutingContract {
        Routing() {
            super(StoreContract.this);
        }
    }
}
