package io.holdfast.jms;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.StoreFixture;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** The store of the tests that take any. The build runs those twice: on Derby, and on a journal. */
public final class TestStores {
    /** Tags such a test. */
    public static final String ANY = "any-store";

    /** Tags one among them that needs a database, and so is left out on a journal. */
    public static final String SQL = "sql";

    private static final String JOURNALS = System.getProperty("holdfast.test.journals");

    private TestStores() {}

    public static Map<String, String> empty() {
        return JOURNALS == null
                ? TestNode.memoryDerby()
                : journal(Path.of(JOURNALS, UUID.randomUUID().toString()));
    }

    static Map<String, String> journal(Path folder) {
        return Map.of("storeUrl", "journal:" + folder, "segmentBytes", "64KiB");
    }

    static boolean isJournal(Map<String, String> settings) {
        return settings.get("storeUrl").startsWith("journal:");
    }

    static long countInJournal(Map<String, String> settings, String rows) {
        try (StoreFixture fixture = new StoreFixture(settings)) {
            Store store = fixture.open();
            return switch (rows) {
                case "HF_MESSAGE" ->
                    store.depths().stream().mapToLong(Depth::messages).sum();
                case "HF_MESSAGE WHERE branch_key IS NOT NULL" ->
                    store.depths().stream().mapToLong(Depth::held).sum();
                case "HF_DESTINATION" -> store.depths().size();
                case "HF_SUBSCRIPTION" -> store.subscriptions().size();
                case "HF_BRANCH" -> store.branches().size();
                case "HF_TIMER" ->
                    store.timers(Timer.BEFORE_ALL, Integer.MAX_VALUE).size();
                // A body that has chunks is larger than this, and all else in these tests is smaller.
                case "HF_CHUNK" -> store.bytesHeld() / Body.MAX_INLINE_BYTES;
                default -> throw new IllegalArgumentException("A journal has nothing like " + rows);
            };
        }
    }
}
