package io.holdfast.internal.memory;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.work.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The non-persistent messages of one epoch. They are read as the Store's are, and changed by the same Batches. Past
 * {@code memoryLimit}, new messages go to the {@link Spill}. Only the reads touch a file: the changes never block.
 */
public final class NonPersistentMessages {
    private static final long MAX_UNWRITTEN_BYTES = 4L << 20;

    private final long limit;
    private final MemoryBudget budget;
    private final SpillFolders folders;
    private final MemoryTable heap;
    private final Spill spill;
    private final SpillWriter writer;

    /** @param onFailure hears that a change may have been lost, and must take no heap */
    public NonPersistentMessages(
            long limit, MemoryBudget budget, SpillFolders folders, Scheduler scheduler, Runnable onFailure) {
        this.limit = limit;
        this.budget = budget;
        this.folders = folders;
        this.heap = new MemoryTable(budget);
        this.spill = new Spill(folders);
        this.writer = new SpillWriter(spill, scheduler, onFailure);
    }

    private boolean isFull() {
        return heap.bytes() >= limit || budget.hasNonPersistent(1);
    }

    public boolean isOverflowing() {
        return heap.bytes() >= 2 * limit || budget.hasNonPersistent(2);
    }

    /** Says whether the heap or the temporary files have room for a new message. */
    boolean hasRoom() {
        return !isFull()
                || (!isOverflowing()
                        && spilledBytes() + writer.unwrittenBytes()
                                < folders.limit().value());
    }

    long spilledBytes() {
        return spill.bytesHeld();
    }

    /** Says whether new messages should wait a moment, until more of the earlier messages are in the temporary files. */
    public boolean isSpillBehind() {
        return writer.unwrittenBytes() > Math.min(MAX_UNWRITTEN_BYTES, limit / 2);
    }

    public void add(StoredMessage row) {
        if (writer.isIdle() && !isFull()) {
            heap.add(row);
            return;
        }
        writer.submit(row.destination(), row.envelope().weight(), () -> {
            if (!isFull() || spilledBytes() >= folders.limit().value() || !spill.add(row)) {
                heap.add(row);
            }
        });
    }

    public void count(MessageRef ref, int count) {
        change(ref, row -> Optional.of(row.withDeliveryCount(count)), () -> spill.count(ref, count));
    }

    public void remove(MessageRef ref) {
        change(ref, row -> Optional.empty(), () -> spill.remove(ref));
    }

    private void change(MessageRef ref, Function<StoredMessage, Optional<StoredMessage>> inHeap, Runnable inSpill) {
        if (!writer.isIdle() || !heap.change(ref, inHeap)) {
            writer.submit(ref.destination(), 0, () -> {
                if (!heap.change(ref, inHeap)) {
                    inSpill.run();
                }
            });
        }
    }

    /** For a destination whose name will not be used again. */
    public void drop(DestinationName destination) {
        if (writer.hasWorkFor(destination) || spill.holds(destination)) {
            writer.submit(destination, 0, () -> {
                heap.drop(destination);
                spill.drop(destination);
            });
        }
        heap.drop(destination);
    }

    /** Reads no file. The answer is exact unless the destination has changed since its last read. */
    public boolean mayHold(DestinationName destination) {
        return writer.hasWorkFor(destination) || heap.holds(destination) || spill.holds(destination);
    }

    /** Reads no file, and leaves out the messages that are on their way to one. */
    public Map<DestinationName, Long> depths() {
        Map<DestinationName, Long> depths = heap.depths();
        spill.depths().forEach((destination, rows) -> depths.merge(destination, rows, Long::sum));
        return depths;
    }

    public List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int rows) {
        if (writer.hasWorkFor(destination)) {
            writer.flush();
        }
        return merge(
                heap.page(destination, lane, after, last, rows),
                spill.page(destination, lane, after, last, rows),
                Comparator.comparingLong(StoredMessage::sequence),
                rows);
    }

    public List<Timer> timers(Timer after, int rows) {
        writer.flush();
        return merge(heap.timers(after, rows), spill.timers(after, rows), Timer.ORDER, rows);
    }

    /** Returns the first items of two sorted lists. */
    public static <T> List<T> merge(List<T> first, List<T> second, Comparator<T> order, int limit) {
        return second.isEmpty()
                ? first
                : Stream.concat(first.stream(), second.stream())
                        .sorted(order)
                        .limit(limit)
                        .toList();
    }

    /** For a body that {@link Spill#owns}. */
    public Bytes read(Body.Staged body) {
        return spill.read(body);
    }

    /** Gives the memory back at once. The result completes when the temporary files are deleted. */
    public CompletableFuture<Void> end() {
        heap.end();
        return writer.stop();
    }
}
