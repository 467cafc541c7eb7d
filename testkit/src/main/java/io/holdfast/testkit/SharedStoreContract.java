package io.holdfast.testkit;

import org.junit.jupiter.api.Nested;

/** What a Store promises that serves standbys too. */
public abstract class SharedStoreContract extends StoreContract {
    @Nested
    class Grants extends GrantContract {
        Grants() {
            super(SharedStoreContract.this);
        }
    }
}
