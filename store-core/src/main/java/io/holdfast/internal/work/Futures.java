package io.holdfast.internal.work;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What {@link CompletableFuture} has no short form of. */
public final class Futures {
    private Futures() {}

    /** For a step that has nothing to do. */
    public static CompletableFuture<Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    /** Completes when every step has ended, and fails if any step has failed. */
    public static CompletableFuture<Void> all(Stream<? extends CompletableFuture<?>> steps) {
        return CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new));
    }

    /** Returns the outcome of the work, after running {@code undo} if the work has failed. */
    public static <T> CompletableFuture<T> onFailure(CompletableFuture<T> work, Runnable undo) {
        return work.whenComplete((result, failure) -> {
            if (failure != null) {
                undo.run();
            }
        });
    }
}
