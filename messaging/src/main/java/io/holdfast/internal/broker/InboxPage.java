package io.holdfast.internal.broker;

import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.InboxRow;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Rows that have been read from the inbox, and the Change to try for them next. */
final class InboxPage {
    private static final Duration BODY_GRACE = Duration.ofHours(1);

    /** What is tried for a row, in this order, until the Store takes one. */
    private enum Way {
        WITH_ITS_PAGE,
        ALONE,
        AS_DEAD_LETTERS,
        AS_BYTES
    }

    private final Services services;
    private final Deque<InboxRow> rows;
    private Way way;
    private String refusal = "";

    InboxPage(Services services, List<InboxRow> rows) {
        this.services = services;
        this.rows = new ArrayDeque<>(rows);
        this.way = rows.stream().anyMatch(row -> row.post() instanceof Post.Unreadable) ? Way.ALONE : Way.WITH_ITS_PAGE;
    }

    boolean isDrained() {
        return rows.isEmpty();
    }

    Change next() {
        return withLargeBodiesStaged(nextChange());
    }

    /** A send inside the application's transaction brings its body along, whatever its size. */
    private Change withLargeBodiesStaged(Change change) {
        return change.withAdds(change.adds().stream()
                .map(add -> add.needsStaging()
                        ? add.stagedBy(bytes -> services.store().stage(bytes, BODY_GRACE))
                        : add)
                .toList());
    }

    private Change nextChange() {
        InboxRow row = rows.element();
        if (row.post() instanceof Post.Unreadable unreadable) {
            way = Way.AS_BYTES;
            refusal = unreadable.reason();
        }
        return switch (way) {
            case WITH_ITS_PAGE ->
                Change.merge(rows.stream().map(Change::draining).toList());
            case ALONE -> Change.draining(row);
            case AS_DEAD_LETTERS -> {
                Change refused = Change.draining(row);
                yield refused.withAdds(refused.adds().stream()
                        .map(add -> DeadLetters.of(
                                new DeadLetters.Origin(add.destination(), add.destination()),
                                add.envelope(),
                                "The store refused it: " + refusal,
                                DeadLetters.QUEUE))
                        .toList());
            }
            case AS_BYTES ->
                Change.draining(keepingBodies(row))
                        .withAdds(List.of(DeadLetters.ofInboxRow(
                                row,
                                refusal,
                                services.scheduler().currentTimeMillis(),
                                bytes -> services.store().stage(bytes, BODY_GRACE))));
        };
    }

    /** The bytes of such a row name its large bodies, which must then stay for whoever mends it. */
    private static InboxRow keepingBodies(InboxRow row) {
        Post post = new Post.Unreadable("");
        if (row.post() instanceof Post.Decision decision) {
            Branch branch = decision.branch();
            post = new Post.Decision(
                    branch.with(List.of(), branch.consumed()), decision.committed(), decision.heuristic());
        }
        return new InboxRow(row.writer(), row.number(), post, row.content());
    }

    /** Takes the ended write of {@link #next}, and throws its failure unless another way is left to try. */
    void conclude(CompletableFuture<Void> write) {
        try {
            write.join();
        } catch (CompletionException e) {
            StoreException failure = StoreException.of(e);
            boolean rowIsAtFault =
                    EnumSet.of(Kind.REJECTED, Kind.CONFLICT, Kind.DAMAGED).contains(failure.kind());
            if (!rowIsAtFault || way == Way.AS_BYTES) {
                throw failure;
            }
            refusal = failure.getMessage();
            way = switch (way) {
                case WITH_ITS_PAGE -> Way.ALONE;
                case ALONE -> Way.AS_DEAD_LETTERS;
                default -> Way.AS_BYTES;
            };
            return;
        }
        if (way == Way.WITH_ITS_PAGE) {
            rows.clear();
        } else {
            rows.remove();
            way = Way.ALONE;
        }
    }
}
