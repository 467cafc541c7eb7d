package io.holdfast.internal.console;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.settings.Settings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Reads the stores while someone asks, and never keeps that someone waiting for long. */
final class Watches implements AutoCloseable {
    private final Administration admin;
    private final Map<String, StoreWatch> stores = new LinkedHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Watches(Administration admin) {
        this.admin = admin;
        admin.chosen().forEach(this::watch);
    }

    private synchronized void watch(Settings store) {
        stores.computeIfAbsent(store.storeName(), name -> new StoreWatch(admin, store, threads, this::watch));
    }

    private synchronized List<StoreWatch> all() {
        return List.copyOf(stores.values());
    }

    synchronized StoreWatch named(String store) {
        return Optional.ofNullable(stores.get(store)).orElseThrow(() -> Refusal.notFound("There is no such store."));
    }

    /** A reading that takes longer than the wait is left out, and the one before shows with its age. */
    List<StoreView> read(Duration wait, boolean withDeadLetters) {
        CompletableFuture.allOf(all().stream()
                        .flatMap(store -> store.refresh(withDeadLetters))
                        .toArray(CompletableFuture<?>[]::new))
                .exceptionally(shownInTheView -> null)
                .completeOnTimeout(null, wait.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return all().stream().map(StoreWatch::view).toList();
    }

    void outdate() {
        all().forEach(StoreWatch::outdate);
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
