package io.holdfast.internal.master;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.topics.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads a large body before its Change is submitted, if a copy in memory will need the bytes. So the writer's thread
 * never waits for such a read.
 */
final class BodyPreloader {
    private static final Duration RETRY = Duration.ofMillis(100);

    /** Tells that routing has met a subscriber which came after the Change was submitted. */
    private static final class NotLoaded extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final FanOut fanOut;
    private final StoreContext context;
    private final Function<Body.Staged, Bytes> reader;
    private final long timeoutNanos;
    private final Map<Body, Bytes> loaded = new ConcurrentHashMap<>();
    private final AtomicInteger loading = new AtomicInteger();

    BodyPreloader(FanOut fanOut, StoreContext context, Function<Body.Staged, Bytes> reader) {
        this.fanOut = fanOut;
        this.context = context;
        this.reader = reader;
        this.timeoutNanos =
                context.settings().millis(Setting.CALL_TIMEOUT_MILLIS).toNanos();
    }

    CompletableFuture<Void> submit(Change change, Function<Change, CompletableFuture<Void>> writer) {
        List<Change.Add> large = new ArrayList<>(0);
        for (Change.Add add : change.adds()) {
            if (add.envelope().body() instanceof Body.Staged) {
                large.add(add);
            }
        }
        if (large.isEmpty() && (loading.get() == 0 || !movesNonPersistent(change))) {
            return writer.apply(change);
        }
        return submit(large, () -> writer.apply(change), context.scheduler().nanoTime() + timeoutNanos);
    }

    /** Small messages that fall due or expire must not pass the large messages before them. */
    private static boolean movesNonPersistent(Change change) {
        return !change.adds().isEmpty()
                && change.deliveries().removes().stream().anyMatch(ref -> !ref.persistent());
    }

    private CompletableFuture<Void> submit(
            List<Change.Add> large, Supplier<CompletableFuture<Void>> write, long deadlineNanos) {
        List<Body.Staged> needed = large.stream()
                .filter(fanOut::hasCopyInMemory)
                .map(add -> (Body.Staged) add.envelope().body())
                .toList();
        CompletableFuture<Void> written = needed.isEmpty() && !large.isEmpty()
                ? writeInTime(write, deadlineNanos)
                : loadAndWrite(needed, write, deadlineNanos);
        return written.whenComplete((done, failure) -> needed.forEach(loaded::remove))
                .exceptionallyCompose(failure -> StoreException.of(failure).getCause() instanceof NotLoaded
                        ? submit(large, write, deadlineNanos)
                        : CompletableFuture.failedFuture(failure));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The last stage unwraps the writer's result.
    private CompletableFuture<Void> loadAndWrite(
            List<Body.Staged> bodies, Supplier<CompletableFuture<Void>> write, long deadlineNanos) {
        loading.incrementAndGet();
        return context.bodies()
                .submit(() -> load(bodies, deadlineNanos)
                        ? writeInTime(write, deadlineNanos)
                        : context.reader()
                                .after(RETRY, () -> {})
                                .thenCompose(waited -> loadAndWrite(bodies, write, deadlineNanos)))
                .whenComplete((submitted, failure) -> loading.decrementAndGet())
                .thenCompose(Function.identity());
    }

    /** Past the deadline the sender may have given up and sent its next message, which this Change must not follow. */
    private CompletableFuture<Void> writeInTime(Supplier<CompletableFuture<Void>> write, long deadlineNanos) {
        return context.scheduler().nanoTime() - deadlineNanos < 0
                ? write.get()
                : CompletableFuture.failedFuture(StoreException.unavailable(
                        "Nothing was written: a large body could not be read within callTimeoutMillis."));
    }

    /** Returns false in an outage that may pass before the deadline. */
    private boolean load(List<Body.Staged> bodies, long deadlineNanos) {
        try {
            bodies.forEach(body -> loaded.put(body, reader.apply(body)));
            return true;
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.UNAVAILABLE
                    || e.isRowLocked()
                    || context.scheduler().nanoTime() - deadlineNanos >= 0) {
                throw e;
            }
            return false;
        } catch (RuntimeException | Error e) {
            // A full heap may pass, but any other failure would come again.
            throw new StoreException(
                    e instanceof Error ? StoreException.Kind.UNAVAILABLE : StoreException.Kind.REJECTED,
                    "A body could not be loaded: " + e,
                    e);
        }
    }

    /** For the Router. If the body has not been read, the Change fails in the writer and is submitted anew. */
    Bytes bytesOf(Body body) {
        Bytes bytes = body instanceof Body.Staged ? loaded.get(body) : LargeBodies.bytesOf(body);
        if (bytes == null) {
            throw new StoreException(StoreException.Kind.REJECTED, "A large body has not been read", new NotLoaded());
        }
        return bytes;
    }
}
