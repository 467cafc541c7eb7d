package io.holdfast.testkit;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.StoreFixture.contents;

import io.holdfast.internal.store.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test of a part of the contract an empty Store, and its lease. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields before each test.
abstract class StoreCase {
    private final StoreContract subject;
    Map<String, String> settings;
    StoreFixture fixture;
    Store store;
    Master master;

    StoreCase(StoreContract subject) {
        this.subject = subject;
    }

    @BeforeEach
    final void openStore() {
        settings = subject.emptyStore();
        fixture = new StoreFixture(settings);
        store = fixture.open();
        master = Master.takeOver(store, "a");
    }

    @AfterEach
    final void closeStores() {
        if (fixture != null) {
            fixture.close();
            subject.discard(settings);
        }
    }

    void restart() {
        store = fixture.reopen();
        master = Master.takeOver(store, "b");
    }

    List<String> ids() {
        return contents(store, ORDERS).stream()
                .map(stored -> stored.envelope().messageId())
                .toList();
    }
}
