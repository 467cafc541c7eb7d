package io.holdfast.internal.journal;

import io.holdfast.testkit.StoreContract;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;

class JournalStoreTest extends StoreContract {
    @TempDir
    static Path folders;

    @Override
    protected Map<String, String> emptyStore() {
        return Map.of("storeUrl", "journal:" + folders.resolve(UUID.randomUUID().toString()), "segmentBytes", "64KiB");
    }
}
