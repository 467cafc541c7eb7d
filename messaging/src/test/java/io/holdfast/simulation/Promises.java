package io.holdfast.simulation;

import static io.holdfast.simulation.Verdict.Promise.BOUNDED;
import static io.holdfast.simulation.Verdict.Promise.DURABLE;
import static io.holdfast.simulation.Verdict.Promise.EXACTLY_ONCE;
import static io.holdfast.simulation.Verdict.Promise.IN_DOUBT_IS_HELD;
import static io.holdfast.simulation.Verdict.Promise.ONE_MASTER;
import static io.holdfast.simulation.Verdict.Promise.ORDERED;

import io.holdfast.internal.store.Batch;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.StoredMessage;
import io.holdfast.simulation.MemoryDatabase.Commit;
import io.holdfast.simulation.Work.State;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The checks of the promises that concern messages. Liveness has the seventh. */
final class Promises {
    private static final int LARGEST_PAGE = 256;
    private static final int LARGEST_WINDOW = 3 * LARGEST_PAGE;

    private final Ledger ledger;
    private final Verdict verdict;

    Promises(Ledger ledger, Verdict verdict) {
        this.ledger = ledger;
        this.verdict = verdict;
    }

    void afterStep(Tables tables) {
        List<Parcel> changed = ledger.takeChanged();
        if (changed.isEmpty()) {
            return;
        }
        Set<Parcel> posted =
                tables.posted().map(add -> ledger.parcel(add.envelope())).collect(Collectors.toSet());
        Set<Parcel> held = new HashSet<>();
        for (StoredMessage row : tables.rows.values()) {
            if (row.held()) {
                held.add(ledger.parcel(row.envelope()));
            }
        }
        for (Parcel parcel : changed) {
            int copies = parcel.arrivals + (posted.contains(parcel) ? 1 : 0);
            verdict.require(copies <= 1, EXACTLY_ONCE, "a message was stored twice", parcel);
            if (!parcel.excused) {
                durable(parcel, copies, held.contains(parcel));
                exactlyOnce(parcel, copies);
            }
        }
        ledger.branches.forEach((id, work) -> {
            if (work.prepared && !work.excused && work.state == State.OPEN) {
                verdict.require(
                        tables.branches.containsKey(id) && held.containsAll(work.received),
                        IN_DOUBT_IS_HELD,
                        "a branch was let go before it was decided",
                        work);
            }
        });
    }

    private void durable(Parcel parcel, int copies, boolean held) {
        verdict.require(
                parcel.sender.state != State.COMMITTED || copies > 0, DURABLE, "a confirmed send is missing", parcel);
        // A decision that waits in the inbox leaves its messages held.
        verdict.require(
                parcel.receiversIn(State.COMMITTED) == 0 || parcel.removals > 0 || held,
                DURABLE,
                "a confirmed consumption is not on record",
                parcel);
    }

    private void exactlyOnce(Parcel parcel, int copies) {
        int consumptions = parcel.receiversIn(State.COMMITTED);
        verdict.require(
                copies == 0 || parcel.sender.mayCommit(),
                EXACTLY_ONCE,
                "a send that did not commit took effect",
                parcel);
        verdict.require(consumptions <= 1, EXACTLY_ONCE, "a message was consumed twice", parcel);
        verdict.require(
                parcel.removals <= consumptions + parcel.receiversIn(State.COMMITTING),
                EXACTLY_ONCE,
                "a message went with no consumption that committed",
                parcel);
    }

    /** Comes before the Ledger hears of the commit. */
    void committed(Commit commit) {
        if (commit.lease() == null) {
            return;
        }
        Batch batch = commit.batch();
        verdict.require(
                commit.before().isHeldUnder(commit.lease()), ONE_MASTER, "a deposed master wrote", commit.lease());
        verdict.require(
                commit.before().fence.lastBatch() == batch.number() - 1,
                ONE_MASTER,
                "a master wrote on after the database lost its commits",
                commit.lease());
        Set<Parcel> earlierInBatch = new HashSet<>();
        for (StoredMessage row : batch.added()) {
            Parcel parcel = ledger.parcel(row.envelope());
            verdict.require(
                    Client.QUEUES.contains(row.destination()), DURABLE, "a sound message became a dead letter", parcel);
            if (parcel != null) {
                Parcel before = parcel.predecessor;
                while (before != null && before.excused) {
                    before = before.predecessor;
                }
                // A Branch in doubt is an exception to the order, though not within itself.
                boolean exempt = before == null || (parcel.sender.recovered && !before.sender.equals(parcel.sender));
                verdict.require(
                        exempt || before.arrivals > 0 || earlierInBatch.contains(before),
                        ORDERED,
                        "a message overtook an earlier one of its producer",
                        parcel);
                earlierInBatch.add(parcel);
            }
        }
    }

    /** For a delivery by the node that holds the lease. What a deposed master delivers must only fail to commit. */
    void delivered(Parcel parcel, Tables tables, boolean toSoleConsumer) {
        if (parcel.excused) {
            return;
        }
        verdict.require(
                parcel.removals == 0 && parcel.receiversIn(State.COMMITTED) == 0,
                EXACTLY_ONCE,
                "a consumed message was delivered again",
                parcel);
        StoredMessage own = tables.rows.values().stream()
                .filter(row -> row.envelope().messageId().equals(parcel.id))
                .findFirst()
                .orElse(null);
        if (own == null) {
            return;
        }
        verdict.require(
                !own.held() || isFreedByAPost(own, tables), IN_DOUBT_IS_HELD, "a held message was delivered", parcel);
        verdict.require(
                !toSoleConsumer || undeliveredBefore(own, tables) == 0,
                ORDERED,
                "a message was delivered before an earlier one",
                parcel);
    }

    /** Its Branch is decided, so not in doubt. A master gets this far ahead of a database that has lost its drain. */
    private static boolean isFreedByAPost(StoredMessage message, Tables tables) {
        return tables.inbox.stream()
                .anyMatch(row -> row.post() instanceof Post.Decision decision
                        && !decision.committed()
                        && decision.branch().consumed().stream()
                                .anyMatch(consumed -> consumed.ref().equals(message.ref())));
    }

    void answered(String call, Object answer, Tables tables) {
        verdict.require(!call.equals("depths"), BOUNDED, "a node counted the backlog", call);
        if (answer instanceof List<?> page && !page.isEmpty() && page.get(0) instanceof StoredMessage first) {
            verdict.require(page.size() <= LARGEST_PAGE, BOUNDED, "a page is too long", page.size());
            long window = undeliveredBefore(first, tables) + page.size();
            verdict.require(window <= LARGEST_WINDOW, BOUNDED, "a node read too far ahead of delivery", window);
        }
    }

    private long undeliveredBefore(StoredMessage message, Tables tables) {
        return tables.rows.headMap(message.sequence()).values().stream()
                .filter(row -> row.destination().equals(message.destination())
                        && row.envelope().priority() == message.envelope().priority())
                .map(row -> ledger.parcel(row.envelope()))
                .filter(parcel -> parcel.receivers.isEmpty() && !parcel.excused)
                .count();
    }

    /** For when the queues, the inbox and the Branches are empty. */
    void atEnd() {
        for (Parcel parcel : ledger.parcels.values()) {
            verdict.require(
                    parcel.arrivals == parcel.removals && parcel.arrivals <= 1,
                    EXACTLY_ONCE,
                    "a message is not accounted for",
                    parcel);
            verdict.require(
                    parcel.excused || parcel.sender.state != State.COMMITTED || parcel.removals == 1,
                    DURABLE,
                    "a confirmed send was never consumed",
                    parcel);
            verdict.require(
                    parcel.excused || !parcel.sender.prepared || !parcel.sender.mayCommit() || parcel.removals == 1,
                    IN_DOUBT_IS_HELD,
                    "a branch that was to commit did not",
                    parcel.sender);
        }
    }
}
