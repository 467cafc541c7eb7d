package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.InFlight;
import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.NoticeCodec;
import io.holdfast.internal.request.Question;
import io.holdfast.internal.request.Registration;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The master as a standby's consumers reach it: reports go up through the inbox, and grants come down through their table.
 * On the master this class only keeps what a later master must be told, and the grants that the node still has.
 */
public final class RemoteMaster {
    private final Broker broker;
    private final boolean enabled;
    private final ReportWriter reports;
    private final RemoteCalls calls;
    private final GrantPoller poller;
    private final Map<Receiver, RemoteConsumer> consumers = new LinkedHashMap<>();
    private final Map<Long, RemoteConsumer> consumersById = new HashMap<>();

    /** Has room from the start, since it is filled when the heap is full. */
    private final Deque<Receipt.Granted> forfeited = new ArrayDeque<>(1024);

    private volatile boolean serving;

    /** Whether this node is a standby that reports. One that does not consume must still account for the grants that it had as master. */
    private boolean reporting;

    private boolean hasBorrowed;
    private long epoch;
    private @Nullable LocalMaster own;

    RemoteMaster(Broker broker, StoreContext context) {
        this.broker = broker;
        this.enabled = context.store().servesStandbys() && context.settings().flag(Setting.STANDBY_CONSUMES);
        this.reports = new ReportWriter(broker);
        this.calls = new RemoteCalls(broker, reports);
        this.poller = new GrantPoller(this, broker, context);
    }

    /** Says whether this node consumes while it is a standby. */
    public boolean isEnabled() {
        return enabled;
    }

    /** Says whether this node is a standby that consumes. */
    boolean isServing() {
        return serving;
    }

    /** Says whether a call is likely to be answered within that time. */
    synchronized boolean answersWithin(Duration limit) {
        return serving && !broker.status().master().isEmpty() && !calls.isSlowerThan(limit);
    }

    synchronized void receive(ReceiveRequest request) {
        giveBackForfeited();
        Receiver receiver = request.receiver();
        if (!serving || receiver.consumer().isClosed()) {
            request.endForRetry();
            return;
        }
        receiver.registration()
                .ifPresent(registration -> Background.run("Subscribing", calls.register(registration, false)));
        RemoteConsumer consumer = consumers.computeIfAbsent(receiver, this::newConsumer);
        request.park(() -> review(consumer));
        consumer.ask(request);
        flush();
    }

    private RemoteConsumer newConsumer(Receiver receiver) {
        RemoteConsumer consumer = new RemoteConsumer(
                receiver,
                broker,
                reports,
                () -> calls.idOf(receiver.registration().orElse(null)));
        consumersById.put(consumer.id(), consumer);
        return consumer;
    }

    synchronized void review(RemoteConsumer consumer) {
        consumer.review();
        flush();
    }

    /** Returns whether other nodes' consumers may wait for messages until the master has heard of this. */
    synchronized boolean close(Receiver receiver) {
        RemoteConsumer consumer = consumers.remove(receiver);
        if (consumer == null) {
            return false;
        }
        consumersById.remove(consumer.id());
        consumer.endForRetry();
        reports.close(consumer.id());
        flush();
        return consumer.hasHandedBack() || receiver.consumer().isExclusive();
    }

    /** Completes once the master knows of the name. The result fails with {@code CONFLICT} if another node has that name. */
    public synchronized CompletableFuture<Void> register(Registration registration) {
        CompletableFuture<Void> accepted =
                enabled ? calls.register(registration, own != null) : CompletableFuture.completedFuture(null);
        flush();
        return accepted;
    }

    synchronized void release(Registration registration) {
        calls.release(registration);
        flush();
    }

    /** Fails with {@code NOT_MASTER} if this node has become the master, and so must answer the question itself. */
    synchronized CompletableFuture<RemoteCalls.Answer> call(Question question) {
        if (own != null) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.NOT_MASTER, "The master has changed"));
        }
        CompletableFuture<RemoteCalls.Answer> answer = calls.call(question);
        flush();
        return answer;
    }

    /** See {@link LocalMaster#claim}. */
    CompletableFuture<Optional<Delivery>> claim(Position position) {
        return call(new Question.Claim(position))
                .thenApply(answer -> Optional.ofNullable(answer.row().message())
                        .map(message -> new Delivery(
                                new Receipt.Granted(
                                        broker, 0, answer.row().grant().id().number(), message),
                                message,
                                Bytes.EMPTY)));
    }

    /** The consumers' prefetched messages go back too, so that they come after these. */
    synchronized void giveBack(List<Receipt.Granted> receipts, ConsumerReport.Outcome outcome, String reason) {
        receipts.forEach(receipt -> reports.giveBack(new ConsumerReport.Return(
                receipt.grant(),
                outcome,
                reason,
                outcome == ConsumerReport.Outcome.FAILED ? receipt.failure() : null)));
        for (RemoteConsumer consumer : receipts.stream()
                .flatMap(receipt -> Stream.ofNullable(consumersById.get(receipt.consumer())))
                .distinct()
                .toList()) {
            consumer.withdraw();
            consumer.review();
        }
        flush();
    }

    synchronized void forfeit(Receipt.Granted receipt) {
        forfeited.add(receipt);
    }

    /** The master ignores a grant that has been consumed, or has come back before. */
    synchronized void giveBackForfeited() {
        if (!forfeited.isEmpty()) {
            giveBack(List.copyOf(forfeited), ConsumerReport.Outcome.FAILED, "");
            forfeited.clear();
        }
    }

    /** For grants that a commit or a prepare has marked. */
    synchronized void settled(List<Long> grants) {
        grants.forEach(reports.held()::remove);
        if (own != null && !grants.isEmpty()) {
            // This node's next request does not follow the mark through the inbox.
            own.epoch().grants().awaitDrain(broker.instance(), grants);
            own.epoch().recall().takeBackUnlessDrained(broker.instance(), grants);
        }
    }

    /**
     * Gives a message of this master's own a grant, for a transaction that must commit through the inbox.
     *
     * @param message with the count that it keeps if the application never sees it
     */
    synchronized Receipt.Granted borrow(
            Receipt.Local receipt, StoredMessage message, List<CompletableFuture<Void>> writes) {
        if (!receipt.master().equals(own)) {
            throw StoreWork.leaseChangedHands();
        }
        long number = reports.nextOwnGrant();
        Receipt.Granted granted = new Receipt.Granted(broker, 0, number, receipt.message(), receipt.attempt());
        // Whoever meets an Error may know only the local receipt.
        receipt.attempt().whenForfeited(() -> forfeit(granted));
        reports.held().add(number);
        hasBorrowed = true;
        receipt.queue().move(message, InFlight.Place.GRANTED);
        Notice.Lent terms = new Notice.Lent(0, 0, 0, receipt.message().deliveryCount(), null);
        writes.add(receipt.master()
                .epoch()
                .grants()
                .lend(new Grant.Id(broker.instance(), number), terms, receipt.queue(), message));
        return granted;
    }

    /** Writes the rows that a standby's registrations have, for a master that is about to become a standby. */
    synchronized CompletableFuture<Void> recordRegistrations(LocalMaster master) {
        if (!master.equals(own) || calls.isEmpty()) {
            return Futures.done();
        }
        List<Grant> rows = calls.registered().stream()
                .map(notice -> new Grant(
                        new Grant.Id(broker.instance(), reports.nextOwnGrant()), null, NoticeCodec.encode(notice)))
                .toList();
        return master.write(Change.NONE.withGrants(rows, List.of()));
    }

    private void flush() {
        if (own != null) {
            Background.run("Taking messages back", own.proxies().takeBack(broker.instance(), reports.takeItems()));
        } else if (reporting && !reports.isAttached()) {
            if (needsAttaching()) {
                poller.wake();
            }
        } else {
            reports.flush(this::reported);
        }
    }

    private synchronized void reported(ConsumerReport report, @Nullable Throwable failure) {
        reports.ended(report, failure == null);
        if (failure == null) {
            poller.expectAnswer();
            flush();
        } else if (own != null) {
            flush();
        }
    }

    /** Returns the consumer that an inherited grant of this node's names. */
    synchronized Optional<QueueConsumer> consumerOf(long id) {
        return Optional.ofNullable(consumersById.get(id))
                .map(consumer -> consumer.receiver().consumer());
    }

    /** Comes before the new master delivers, so that no message passes those which this node had prefetched. */
    synchronized void promoted(LocalMaster master) {
        stopServing();
        reports.beginGeneration();
        own = master;
        calls.promoted();
        flush();
        Background.run("Taking messages back", master.proxies().takeBackAllBut(broker.instance(), reports.held()));
    }

    synchronized void demoted() {
        own = null;
    }

    synchronized void roleChanged(NodeStatus status) {
        if (status.role() != Role.STANDBY) {
            stopServing();
        } else if (enabled || hasBorrowed) {
            serving = enabled;
            reporting = true;
            epoch = status.epoch();
            if (epoch != reports.epoch()) {
                reports.detach();
            }
            flush();
        }
    }

    private void stopServing() {
        serving = false;
        reporting = false;
        reports.detach();
        List.copyOf(consumers.values()).forEach(RemoteConsumer::endForRetry);
    }

    /** Once a node has had grants, each master must hear which of them the node still holds. */
    private boolean needsAttaching() {
        return reporting
                && !reports.isAttached()
                && (reports.generation() > 0 || !consumers.isEmpty() || !calls.isEmpty());
    }

    /** Returns the generation to record in the node list before {@link #attach}, or 0 if none is needed. */
    synchronized long beginAttaching() {
        return needsAttaching() ? reports.beginGeneration() : 0;
    }

    synchronized void attach(long generation) {
        if (reporting && generation == reports.generation()) {
            reports.attach(epoch);
            calls.restate();
            List.copyOf(consumers.values()).forEach(RemoteConsumer::restate);
            flush();
        }
    }

    synchronized void detach() {
        reports.detach();
    }

    /** What the poller is to do next. */
    record Plan(boolean attached, long seen, boolean awaitsGrants, boolean holdsGrants) {}

    synchronized Plan plan(boolean checkTime) {
        if (checkTime) {
            List.copyOf(consumers.values()).forEach(RemoteConsumer::checkTime);
            // In case an Error has cut a review short.
            List.copyOf(consumers.values()).forEach(RemoteConsumer::review);
            calls.failOverdue();
            reports.failOverdue();
            flush();
        }
        boolean awaits = calls.awaitsAnswers() || consumers.values().stream().anyMatch(RemoteConsumer::awaitsGrants);
        return new Plan(
                reports.isAttached(), reports.seen(), awaits, !reports.held().isEmpty());
    }

    synchronized void arrived(List<Grant.Row> rows) {
        for (Grant.Row row : rows) {
            long number = row.grant().id().number();
            if (reports.isAttached() && number > reports.seen()) {
                reports.markSeen(number);
                if (!NoticeCodec.decode(row.grant().content())
                        .map(notice -> take(notice, row))
                        .orElse(false)) {
                    reports.detach();
                }
            }
        }
        flush();
    }

    /** Returns false if this node and the master no longer agree on what has been granted. */
    private boolean take(Notice notice, Grant.Row row) {
        long number = row.grant().id().number();
        if (notice instanceof Notice.Lent lent && lent.consumer() != 0) {
            RemoteConsumer consumer = consumersById.get(lent.consumer());
            StoredMessage message = lent.carried() != null ? lent.carried() : row.message();
            return consumer == null || consumer.arrived(number, lent, row.state() == Grant.State.OPEN ? message : null);
        } else if (notice instanceof Notice.Lent) {
            reports.held().add(number);
            if (!calls.answered(new RemoteCalls.Answer(notice, row))) {
                reports.giveBack(new ConsumerReport.Return(number, ConsumerReport.Outcome.UNSEEN));
            }
        } else if (notice instanceof Notice.Failed failed) {
            StoreException failure = new StoreException(failed.kind(), failed.reason());
            Optional<Registration> refused = calls.failed(notice.id(), failure);
            for (RemoteConsumer consumer : List.copyOf(consumers.values())) {
                if (refused.isPresent() && refused.equals(consumer.receiver().registration())) {
                    consumer.fail(failure);
                }
                consumer.ended(notice.id(), failure);
            }
        } else if (!calls.answered(new RemoteCalls.Answer(notice, row))) {
            List.copyOf(consumers.values()).forEach(consumer -> consumer.ended(notice.id(), null));
        }
        return true;
    }

    /** Hands back all that the application has not seen. The result completes when the master can learn of that. */
    CompletableFuture<Void> stop() {
        synchronized (this) {
            serving = false;
            reporting = false;
            List.copyOf(consumers.values()).forEach(RemoteConsumer::endForRetry);
        }
        return CompletableFuture.allOf(allReported(), poller.stop());
    }

    private synchronized CompletableFuture<Void> allReported() {
        flush();
        return reports.idle().isDone() ? reports.idle() : reports.idle().thenCompose(ended -> allReported());
    }
}
