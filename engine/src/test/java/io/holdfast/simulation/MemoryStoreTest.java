package io.holdfast.simulation;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.simulation.MemoryDatabase.Defect;
import io.holdfast.testkit.SharedStoreContract;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Shows that the simulation's Store behaves as the real ones do. */
public final class MemoryStoreTest extends SharedStoreContract {
    private static final Map<String, MemoryDatabase> DATABASES = new ConcurrentHashMap<>();

    @Override
    protected Map<String, String> emptyStore() {
        String url = "memory:" + UUID.randomUUID();
        DATABASES.put(url, new MemoryDatabase(System::currentTimeMillis, Defect.NONE, commit -> {}));
        return Map.of("storeUrl", url);
    }

    @Override
    protected void discard(Map<String, String> used) {
        DATABASES.remove(used.get("storeUrl"));
    }

    /** Lets the contract find the databases that this test has made. */
    public static final class Provider implements StoreProvider {
        @Override
        public boolean accepts(Settings settings) {
            return settings.find(Setting.STORE_URL)
                    .filter(DATABASES::containsKey)
                    .isPresent();
        }

        @Override
        public Store create(Settings settings) {
            return new MemoryStore(
                    new Connection(DATABASES.get(settings.text(Setting.STORE_URL)), Wire.SOUND), settings);
        }
    }
}
