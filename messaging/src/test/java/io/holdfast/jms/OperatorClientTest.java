package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.admin.MasterClient;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.admin.TemporaryMaster;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.work.ThreadScheduler;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What becomes of the inbox counter when an operator's client closes. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OperatorClientTest {
    private final RiggedStore rigged = new RiggedStore();

    /** A close that waited for callTimeoutMillis would outlast the test. */
    private final Settings settings = Settings.of(rigged.settings).with(Setting.CALL_TIMEOUT_MILLIS, "120000");

    private final Store store = StoreProvider.storeFor(settings);
    private final MasterClient client =
            new StoreAdmin(settings, store, ThreadScheduler.onDaemonThreads(), TemporaryMaster.NONE, settings).master();

    @BeforeEach
    void open() {
        store.open();
    }

    @AfterEach
    void close() {
        rigged.close();
        store.close();
    }

    private void post() {
        client.post(InboxChange.of(InboxEntry.Send.FLUSH));
    }

    private String writer() {
        return store.inbox().ends().get(0).writer();
    }

    @Test
    void aClientWhosePostsAreAnsweredDropsItsCounter() {
        post();
        assertThat(store.inbox().lastPosted(writer())).hasValue(1);

        client.close();

        assertThat(store.inbox().lastPosted(writer())).isEmpty();
    }

    @Test
    void aClientWhosePostHangsClosesWithoutItAndKeepsItsCounter() {
        RiggedStore.Gate reply = rigged.hold("inbox.post");
        CompletableFuture<Void> posting = CompletableFuture.runAsync(this::post);
        reply.awaitCall();

        client.close();

        assertThat(store.inbox().lastPosted(writer())).hasValue(1);
        reply.open();
        posting.join();
    }
}
