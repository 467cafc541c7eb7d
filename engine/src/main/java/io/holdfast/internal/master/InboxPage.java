package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.topics.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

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

    private final StoreContext context;
    private final FanOut fanOut;
    private final InboxRound round;
    private final LockedRows locked;
    private final List<InboxRow> rows;
    private Way way = Way.WITH_ITS_PAGE;
    private String refusal = "";

    /** Halved at each refusal, until the row at fault has been found. */
    private int mostAtOnce = Integer.MAX_VALUE;

    /** The Change that is being tried. The Change drains the first rows, and may put the rest of a row back. */
    private Change tried = Change.NONE;

    private long triedAtNanos;

    InboxPage(StoreContext context, FanOut fanOut, InboxRound round, LockedRows locked) {
        this.context = context;
        this.fanOut = fanOut;
        this.round = round;
        this.locked = locked;
        this.rows = new ArrayList<>(round.nextPage());
        leaveThoseHeldUp();
    }

    private void leaveThoseHeldUp() {
        for (Iterator<InboxRow> each = rows.iterator(); each.hasNext(); ) {
            InboxRow row = each.next();
            if (locked.mustWait(row) || round.isBehindOneLeft(row)) {
                round.leave(row);
                each.remove();
            }
        }
    }

    boolean isDrained() {
        return rows.isEmpty();
    }

    Change next() {
        tried = withLargeBodiesStaged(nextChange());
        triedAtNanos = context.scheduler().nanoTime();
        return tried;
    }

    /** A send inside the application's transaction brings its body along, whatever its size. */
    private Change withLargeBodiesStaged(Change change) {
        if (Change.NONE.withAdds(change.adds()).weight() <= Body.MAX_CARRIED_BYTES) {
            return change;
        }
        return change.withAdds(change.adds().stream()
                .map(add -> add.needsStaging() ? add.stagedBy(this::stage) : add)
                .toList());
    }

    private Body stage(Bytes body) {
        return context.store().stage(body, BODY_GRACE);
    }

    private Change nextChange() {
        InboxRow row = rows.get(0);
        if (row.entry() instanceof InboxEntry.Unreadable unreadable) {
            way = Way.AS_BYTES;
            refusal = unreadable.reason();
        }
        return switch (way) {
            case WITH_ITS_PAGE -> asManyAsFit();
            case ALONE -> asMuchAsFits(row, fanOut::refusalOf);
            case AS_DEAD_LETTERS -> asMuchAsFits(row, add -> Optional.of("The store refused it: " + refusal));
            case AS_BYTES -> {
                long now = context.scheduler().currentTimeMillis();
                Change draining = Change.draining(keepingBodies(row));
                yield draining.withAdds(List.of(DeadLetters.ofInboxRow(row, refusal, now, this::stage)));
            }
        };
    }

    private Change asManyAsFit() {
        List<Change> together = rows.stream()
                .takeWhile(row -> !locked.contains(row) && !(row.entry() instanceof InboxEntry.Unreadable))
                .limit(mostAtOnce)
                .map(Change::draining)
                .toList();
        for (int count = together.size(); count > 1; count /= 2) {
            Change merged = Change.merge(together.subList(0, count));
            if (fanOut.fits(merged)) {
                return merged;
            }
        }
        return asMuchAsFits(rows.get(0), fanOut::refusalOf);
    }

    /** What does not fit goes back under the row's own key, and so keeps its place. What is refused is a dead letter. */
    private Change asMuchAsFits(InboxRow row, Function<Change.Add, Optional<String>> refusals) {
        Change whole = Change.draining(row);
        FanOut.Split split = fanOut.split(whole, true);
        List<Change.Add> now = split.now().stream()
                .map(add -> refusals.apply(add)
                        .map(reason -> DeadLetters.ofUnsent(add, reason))
                        .orElse(add))
                .toList();
        return split.later().isEmpty()
                ? whole.withAdds(now)
                : whole.deferring(now, InboxRow.of(row.writer(), row.number(), new InboxEntry.Send(split.later())));
    }

    /** The bytes of such a row name its large bodies, which must then stay for whoever mends it. */
    private static InboxRow keepingBodies(InboxRow row) {
        InboxEntry entry = new InboxEntry.Unreadable("");
        if (row.entry() instanceof InboxEntry.Decision decision) {
            Branch branch = decision.branch();
            entry = new InboxEntry.Decision(
                    branch.with(List.of(), branch.consumed()), decision.committed(), decision.heuristic());
        }
        return new InboxRow(row.writer(), row.number(), entry, row.content());
    }

    /** Takes the ended write of {@link #next}, and throws its failure unless another way is left to try. */
    void conclude(CompletableFuture<Void> write) {
        try {
            write.join();
        } catch (CompletionException e) {
            refused(StoreException.of(e));
            return;
        }
        tried.inbox().drained().forEach(locked::remove);
        rows.subList(0, tried.inbox().drained().size()).clear();
        rows.addAll(0, tried.inbox().deferred());
        if (way == Way.AS_DEAD_LETTERS || way == Way.AS_BYTES) {
            way = Way.WITH_ITS_PAGE;
            mostAtOnce = Integer.MAX_VALUE;
        }
    }

    private void refused(StoreException failure) {
        boolean rowIsAtFault =
                EnumSet.of(Kind.REJECTED, Kind.CONFLICT, Kind.DAMAGED).contains(failure.kind());
        if (!failure.isRowLocked() && (!rowIsAtFault || way == Way.AS_BYTES)) {
            throw failure;
        }
        refusal = failure.getMessage();
        int count = tried.inbox().drained().size();
        if (count > 1 && !failure.isRowLocked()) {
            mostAtOnce = count / 2;
        } else if (count > 1) {
            // Halving would wait for the lock at each step.
            way = Way.ALONE;
        } else if (failure.isRowLocked()) {
            InboxRow row = rows.remove(0);
            locked.add(row, triedAtNanos);
            round.leave(row);
            leaveThoseHeldUp();
            way = Way.WITH_ITS_PAGE;
        } else {
            way = switch (way) {
                case WITH_ITS_PAGE -> Way.ALONE;
                case ALONE -> Way.AS_DEAD_LETTERS;
                default -> Way.AS_BYTES;
            };
        }
    }
}
