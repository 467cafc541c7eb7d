package io.holdfast.internal.node;

import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.ConsumerReport.Demand;
import io.holdfast.internal.request.ConsumerReport.Item;
import io.holdfast.internal.request.ConsumerReport.Return;
import io.holdfast.internal.request.ConsumerReport.Withdrawal;
import io.holdfast.internal.request.ReportCodec;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.work.Background;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a node has to tell the master, and posts it as numbered ConsumerReports, one at a time. The RemoteMaster's
 * lock guards this class.
 */
final class ReportWriter {
    private static final int MAX_REPEATED = 1000;

    private final Broker broker;
    private final List<Item> items = new ArrayList<>();
    private final Map<Long, Demand> demands = new LinkedHashMap<>();
    private final Set<Long> postedCredits = new HashSet<>();

    /** The grants whose messages the application has. */
    private final Set<Long> held = new LinkedHashSet<>();

    /** What was last given back. A master may have died before it acted on that, and a repeat is harmless. */
    private final Deque<Item> givenBack = new ArrayDeque<>();

    private long lastId;
    private long epoch;
    private long generation;
    private long serial;
    private long seen;
    private boolean attached;
    private CompletableFuture<Void> posting = CompletableFuture.completedFuture(null);

    /** The store's answer to the last report. {@link #posting} completes after it. */
    private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);

    private long postedAtNanos;

    ReportWriter(Broker broker) {
        this.broker = broker;
    }

    long newId() {
        return ++lastId;
    }

    Set<Long> held() {
        return held;
    }

    /** Says whether the master of {@link #epoch} has been, or is being, told everything. */
    boolean isAttached() {
        return attached;
    }

    long epoch() {
        return epoch;
    }

    long generation() {
        return generation;
    }

    long seen() {
        return seen;
    }

    void markSeen(long grant) {
        seen = grant;
    }

    /** Keeps only the news that a new generation's first report would not repeat. */
    void detach() {
        attached = false;
        demands.clear();
        items.removeIf(item -> !givesBack(item));
    }

    private static boolean givesBack(Item item) {
        return item instanceof Return || item instanceof Withdrawal;
    }

    /** For a grant that this node writes for itself, as master. */
    long nextOwnGrant() {
        return ++seen;
    }

    long beginGeneration() {
        detach();
        items.addAll(0, givenBack);
        givenBack.clear();
        seen = ConsumerReport.grantsAfter(++generation);
        return generation;
    }

    /** The caller then adds all that the node wants. */
    void attach(long toEpoch) {
        epoch = toEpoch;
        serial = 0;
        attached = true;
    }

    void add(Item item) {
        if (attached || givesBack(item)) {
            items.add(item);
        }
    }

    void giveBack(Return back) {
        held.remove(back.grant());
        add(back);
    }

    /** Replaces a Demand of that consumer that has not been posted. */
    void demand(Demand demand) {
        if (attached) {
            demands.put(demand.consumer(), demand);
        }
    }

    /** For a credit that has ended. With {@code shown} below 0, the master has ended the credit itself. */
    void endCredit(long consumer, long credit, long shown) {
        demands.computeIfPresent(consumer, (id, demand) -> demand.credit() == credit ? afterItsCredit(demand) : demand);
        if (postedCredits.remove(credit) && shown >= 0) {
            add(new Withdrawal(credit, shown));
        }
    }

    /** Report 0 must still name the consumer, or the master would close it and give its groups to others. */
    private @Nullable Demand afterItsCredit(Demand demand) {
        return serial > 0
                ? null
                : new Demand(
                        demand.consumer(),
                        0,
                        demand.registration(),
                        demand.destination(),
                        demand.selector(),
                        demand.exclusive(),
                        0,
                        0,
                        false);
    }

    void close(long consumer) {
        demands.remove(consumer);
        add(new ConsumerReport.Close(consumer));
    }

    /** Returns what waits to be given back, for a node that has become the master. */
    List<Item> takeItems() {
        List<Item> taken = List.copyOf(items);
        items.clear();
        return taken;
    }

    /** Posts the next report, if there is news and the last report has been answered. */
    void flush(BiConsumer<ConsumerReport, Throwable> onEnd) {
        if (!posting.isDone() || !attached || (serial > 0 && items.isEmpty() && demands.isEmpty())) {
            return;
        }
        items.addAll(demands.values());
        demands.values().stream()
                .map(Demand::credit)
                .filter(credit -> credit != 0)
                .forEach(postedCredits::add);
        demands.clear();
        List<Long> inHand = serial == 0 ? List.copyOf(held) : List.of();
        ConsumerReport report =
                new ConsumerReport(epoch, generation, serial++, broker.nodeName(), seen, inHand, takeItems());
        report.items().stream().filter(ReportWriter::givesBack).forEach(givenBack::add);
        while (givenBack.size() > MAX_REPEATED) {
            givenBack.remove();
        }
        postedAtNanos = broker.clock().nanoTime();
        answer = post(report);
        posting = new CompletableFuture<>();
        Background.whenDone(answer, (done, failure) -> onEnd.accept(report, failure));
    }

    /** An inbox writer that is stuck is replaced only at the next post, and this node may have none but its reports. */
    void failOverdue() {
        Duration limit = broker.settings().millis(Setting.CALL_TIMEOUT_MILLIS).multipliedBy(2);
        if (!answer.isDone() && broker.clock().nanoTime() - postedAtNanos > limit.toNanos()) {
            answer.completeExceptionally(
                    new StoreException(StoreException.Kind.OUTCOME_UNKNOWN, "The store has not answered a report"));
        }
    }

    private CompletableFuture<Void> post(ConsumerReport report) {
        try {
            return broker.post(InboxChange.of(ReportCodec.encode(report)));
        } catch (RuntimeException | Error e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Completes when no report is under way. */
    CompletableFuture<Void> idle() {
        return posting;
    }

    /** A report that failed may or may not arrive, so the master must be told everything anew. */
    void ended(ConsumerReport report, boolean posted) {
        CompletableFuture<Void> ending = posting;
        if (!posted) {
            items.addAll(
                    0, report.items().stream().filter(ReportWriter::givesBack).toList());
            if (report.generation() == generation) {
                detach();
            }
        }
        ending.complete(null);
    }
}
