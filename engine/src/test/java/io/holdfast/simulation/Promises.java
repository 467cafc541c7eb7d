package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.BOUNDED;
import static io.holdfast.simulation.Violations.Promise.DURABLE;
import static io.holdfast.simulation.Violations.Promise.EXACTLY_ONCE;
import static io.holdfast.simulation.Violations.Promise.IN_DOUBT_IS_HELD;
import static io.holdfast.simulation.Violations.Promise.ONE_MASTER;
import static io.holdfast.simulation.Violations.Promise.ORDERED;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.simulation.MemoryDatabase.Commit;
import io.holdfast.simulation.Work.State;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The checks of the promises that concern messages. Liveness has the seventh. */
final class Promises {
    /** A message that several lost grants have counted may back off, though no application has seen it. */
    private static final int IMMEDIATE_REDELIVERIES = Settings.of(Map.of()).number(Setting.IMMEDIATE_REDELIVERIES);

    private static final int LARGEST_PAGE = 256;
    private static final int LARGEST_WINDOW = 3 * LARGEST_PAGE;

    private final Ledger ledger;
    private final Violations verdict;

    Promises(Ledger ledger, Violations verdict) {
        this.ledger = ledger;
        this.verdict = verdict;
    }

    void afterStep(Tables tables) {
        List<TrackedMessage> changed = ledger.takeChanged();
        if (changed.isEmpty()) {
            return;
        }
        Set<TrackedMessage> posted =
                tables.posted().map(add -> ledger.tracked(add.envelope())).collect(Collectors.toSet());
        Set<TrackedMessage> held = new HashSet<>();
        for (StoredMessage row : tables.rows.values()) {
            if (row.held()) {
                held.add(ledger.tracked(row.envelope()));
            }
        }
        Set<TrackedMessage> consumed = tables.granted(Grant.State.CONSUMED)
                .map(row -> ledger.tracked(row.envelope()))
                .collect(Collectors.toSet());
        for (TrackedMessage tracked : changed) {
            int copies = tracked.arrivals + (posted.contains(tracked) ? 1 : 0);
            verdict.require(copies <= 1, EXACTLY_ONCE, "a message was stored twice", tracked);
            if (!tracked.excused) {
                durable(tracked, copies, held.contains(tracked) || consumed.contains(tracked));
                exactlyOnce(tracked, copies);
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

    private void durable(TrackedMessage tracked, int copies, boolean marked) {
        verdict.require(
                tracked.sender.state != State.COMMITTED || copies > 0, DURABLE, "a confirmed send is missing", tracked);
        // A decision that waits in the inbox leaves its messages held, and a commit leaves their grants consumed.
        verdict.require(
                tracked.receiversIn(State.COMMITTED) == 0 || tracked.removals > 0 || marked,
                DURABLE,
                "a confirmed consumption is not on record",
                tracked);
    }

    private void exactlyOnce(TrackedMessage tracked, int copies) {
        int consumptions = tracked.receiversIn(State.COMMITTED);
        verdict.require(
                copies == 0 || tracked.sender.mayCommit(),
                EXACTLY_ONCE,
                "a send that did not commit took effect",
                tracked);
        verdict.require(consumptions <= 1, EXACTLY_ONCE, "a message was consumed twice", tracked);
        verdict.require(
                tracked.removals <= consumptions + tracked.receiversIn(State.COMMITTING),
                EXACTLY_ONCE,
                "a message went with no consumption that committed",
                tracked);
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
        batch.change().grants().made().stream()
                .map(commit.after()::messageOf)
                .filter(Objects::nonNull)
                .forEach(row -> ledger.tracked(row.envelope()).granted = true);
        Set<TrackedMessage> earlierInBatch = new HashSet<>();
        for (StoredMessage row : batch.added()) {
            TrackedMessage tracked = ledger.tracked(row.envelope());
            verdict.require(
                    Client.QUEUES.contains(row.destination()),
                    DURABLE,
                    "a sound message became a dead letter",
                    tracked);
            if (tracked != null) {
                TrackedMessage before = tracked.predecessor;
                while (before != null && before.excused) {
                    before = before.predecessor;
                }
                // A Branch in doubt is an exception to the order, though not within itself.
                boolean exempt = before == null || (tracked.sender.recovered && !before.sender.equals(tracked.sender));
                verdict.require(
                        exempt || before.arrivals > 0 || earlierInBatch.contains(before),
                        ORDERED,
                        "a message overtook an earlier one of its producer",
                        tracked);
                earlierInBatch.add(tracked);
            }
        }
    }

    /** For a delivery that {@link Handout#isValid}. */
    void delivered(TrackedMessage tracked, Tables tables, boolean toSoleConsumer) {
        if (tracked.excused) {
            return;
        }
        verdict.require(
                tracked.removals == 0 && tracked.receiversIn(State.COMMITTED) == 0,
                EXACTLY_ONCE,
                "a consumed message was delivered again",
                tracked);
        StoredMessage own = tables.rows.values().stream()
                .filter(row -> row.envelope().messageId().equals(tracked.id))
                .findFirst()
                .orElse(null);
        if (own == null) {
            return;
        }
        verdict.require(
                !own.held() || isFreedByAPost(own, tables), IN_DOUBT_IS_HELD, "a held message was delivered", tracked);
        verdict.require(
                !toSoleConsumer || undeliveredBefore(own, tables) == 0,
                ORDERED,
                "a message was delivered before an earlier one",
                tracked);
    }

    /** Its Branch is decided, so not in doubt. A master gets this far ahead of a database that has lost its drain. */
    private static boolean isFreedByAPost(StoredMessage message, Tables tables) {
        return tables.inbox.stream()
                .anyMatch(row -> row.entry() instanceof InboxEntry.Decision decision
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
                .filter(row ->
                        !(ledger.tracked(row.envelope()).granted && row.deliveryCount() > IMMEDIATE_REDELIVERIES))
                .map(row -> ledger.tracked(row.envelope()))
                .filter(tracked -> tracked.receivers.isEmpty() && !tracked.excused)
                .count();
    }

    /** For when the queues, the inbox and the Branches are empty. */
    void atEnd() {
        for (TrackedMessage tracked : ledger.parcels.values()) {
            verdict.require(
                    tracked.arrivals == tracked.removals && tracked.arrivals <= 1,
                    EXACTLY_ONCE,
                    "a message is not accounted for",
                    tracked);
            verdict.require(
                    tracked.excused || tracked.sender.state != State.COMMITTED || tracked.removals == 1,
                    DURABLE,
                    "a confirmed send was never consumed",
                    tracked);
            verdict.require(
                    tracked.excused || !tracked.sender.prepared || !tracked.sender.mayCommit() || tracked.removals == 1,
                    IN_DOUBT_IS_HELD,
                    "a branch that was to commit did not",
                    tracked.sender);
        }
    }
}
