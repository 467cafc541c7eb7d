package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.ConsumerReport.Demand;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.work.Background;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A consumer on a node that is not master: its credit, and the messages that wait for its next requests. The
 * RemoteMaster's lock guards this class.
 */
final class RemoteConsumer {
    /** A consumer that has not asked for this long hands back its credit and its prefetched messages. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long past its time-out a receive waits to hear that the queue is empty. */
    private static final long LAST_LOOK_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** After this many empty receives in a row, a time-out leaves the credit standing and so costs no write. */
    private static final int POLLING_AFTER = 2;

    private record Arrival(long grant, StoredMessage message, int count, CompletableFuture<Bytes> body) {}

    private final long id;
    private final Receiver receiver;
    private final Broker broker;
    private final ReportWriter reports;
    private final LongSupplier registration;
    private final Prefetch prefetch = new Prefetch();
    private final Deque<Arrival> arrivals = new ArrayDeque<>();

    private @Nullable ReceiveRequest request;
    private @Nullable Demand stated;
    private long credit;
    private long shown;
    private long sinceNanos;
    private int emptyInARow;
    private boolean handedBack;

    /** @param registration gives the id of the consumer's subscription, or 0 */
    RemoteConsumer(Receiver receiver, Broker broker, ReportWriter reports, LongSupplier registration) {
        this.id = reports.newId();
        this.receiver = receiver;
        this.broker = broker;
        this.reports = reports;
        this.registration = registration;
    }

    long id() {
        return id;
    }

    Receiver receiver() {
        return receiver;
    }

    /** Says whether the master may have granted this consumer a message that the application never got. */
    boolean hasHandedBack() {
        return handedBack;
    }

    private long limit() {
        return stated == null ? 0 : stated.limit();
    }

    boolean awaitsGrants() {
        return limit() > shown + arrivals.size();
    }

    private long now() {
        return broker.clock().nanoTime();
    }

    void ask(ReceiveRequest next) {
        checkTime();
        if (request != null) {
            request.endForRetry();
        }
        request = next;
        prefetch.asked(now());
        review();
    }

    /** Returns false if a grant before this one is missing. */
    boolean arrived(long grant, Notice.Lent terms, @Nullable StoredMessage message) {
        if (terms.id() != credit) {
            // The credit's withdrawal takes the message back.
            return true;
        }
        if (message == null || terms.index() != shown + arrivals.size() + 1) {
            return false;
        }
        CompletableFuture<Bytes> body = broker.bodies().read(message.envelope().body());
        arrivals.add(new Arrival(grant, message, terms.count(), body));
        if (!body.isDone()) {
            Background.whenDone(body, (bytes, failure) -> broker.remote().review(this));
        }
        review();
        return true;
    }

    /** The master has ended a credit, with a failure or because the queue is empty. */
    void ended(long ofCredit, @Nullable StoreException failure) {
        if (ofCredit != credit) {
            return;
        }
        if (failure != null) {
            fail(failure);
            return;
        }
        endCredit(-1);
        prefetch.reset();
        if (request != null && request.isNoWait()) {
            endEmpty();
        }
        review();
    }

    void fail(StoreException failure) {
        withdraw();
        end(waiting -> waiting.fail(failure));
    }

    void endForRetry() {
        withdraw();
        end(ReceiveRequest::endForRetry);
    }

    private void endEmpty() {
        emptyInARow = Math.min(emptyInARow + 1, POLLING_AFTER);
        end(ReceiveRequest::endEmpty);
    }

    private void end(Consumer<ReceiveRequest> outcome) {
        sinceNanos = now();
        ReceiveRequest ending = request;
        request = null;
        if (ending != null) {
            outcome.accept(ending);
        }
    }

    /** Brings the request, the arrivals and the Demand into line after any change. */
    void review() {
        ReceiveRequest waiting = request;
        Arrival first = arrivals.peek();
        if (waiting == null) {
            return;
        } else if (waiting.hasEnded()) {
            endForRetry();
        } else if (first != null) {
            if (first.body().isDone()) {
                handOverOrBack(waiting, first);
            }
        } else if (waiting.hasTimedOut() && emptyInARow >= POLLING_AFTER && awaitsGrants()) {
            endEmpty();
        } else if (stated == null || stated.needed() <= shown || stated.noWait() != waiting.isNoWait()) {
            sinceNanos = now();
            state(shown + 1, waiting.isNoWait());
        }
    }

    /** An Error, such as a full heap, must lose neither the grant nor the request. */
    private void handOverOrBack(ReceiveRequest waiting, Arrival first) {
        try {
            handOver(waiting, first);
        } catch (Error e) {
            if (!waiting.hasEnded()) {
                reports.giveBack(new ConsumerReport.Return(first.grant(), ConsumerReport.Outcome.UNSEEN));
                withdraw();
                request = null;
                waiting.endForRetry();
            }
            throw e;
        }
    }

    private void handOver(ReceiveRequest waiting, Arrival first) {
        StoredMessage message = first.message();
        Receipt.Granted receipt =
                new Receipt.Granted(broker, id, first.grant(), message.withDeliveryCount(first.count()));
        arrivals.remove();
        shown++;
        reports.held().add(first.grant());
        end(ending -> {});
        Bytes body;
        try {
            body = first.body().join();
        } catch (CompletionException e) {
            failToLoad(waiting, new Delivery(receipt, message, Bytes.EMPTY), StoreException.of(e));
            return;
        }
        emptyInARow = 0;
        prefetch.delivered(now(), message.envelope().weight());
        int ahead = prefetch.messages();
        if (limit() - shown < (ahead + 1) / 2) {
            state(shown, false);
        }
        Delivery delivery = new Delivery(receipt, message, body);
        if (!waiting.endWith(delivery)) {
            delivery.putBackUnseen();
        }
    }

    private void failToLoad(ReceiveRequest waiting, Delivery delivery, StoreException failure) {
        boolean askAgain = false;
        if (failure.kind() == StoreException.Kind.DAMAGED) {
            askAgain = delivery.setAside(failure.getMessage());
        } else if (failure.getCause() instanceof Error) {
            // A body too large for the heap must reach the dead-letter queue rather than block this queue.
            delivery.putBackFailed();
        } else {
            delivery.putBackUnseen();
            askAgain = !waiting.isNoWait();
        }
        if (askAgain) {
            waiting.endForRetry();
        } else {
            waiting.fail(
                    failure.getCause() instanceof Error cause
                            ? new StoreException(
                                    StoreException.Kind.UNAVAILABLE, "A body could not be loaded: " + cause, cause)
                            : failure);
        }
    }

    private void state(long needed, boolean noWait) {
        if (credit == 0) {
            credit = reports.newId();
        }
        stated = demand(needed, Math.max(limit(), needed + prefetch.messages()), noWait);
        reports.demand(stated);
    }

    private Demand demand(long needed, long limit, boolean noWait) {
        QueueConsumer consumer = receiver.consumer();
        return new Demand(
                id,
                credit,
                registration.getAsLong(),
                receiver.destination(),
                consumer.selector().text(),
                consumer.isExclusive(),
                needed,
                limit,
                noWait);
    }

    /** For a new generation. A consumer that wants nothing is named too, since it keeps its groups. */
    void restate() {
        withdraw();
        reports.demand(demand(0, 0, false));
        review();
    }

    /** Hands back what the application has not seen. A request that waits needs a {@link #review} afterwards. */
    void withdraw() {
        handedBack |= limit() > shown;
        endCredit(shown);
        prefetch.reset();
    }

    private void endCredit(long shownOfCredit) {
        reports.endCredit(id, credit, shownOfCredit);
        arrivals.clear();
        stated = null;
        credit = 0;
        shown = 0;
    }

    void checkTime() {
        long passed = now() - sinceNanos;
        if (request == null && passed > IDLE_NANOS) {
            emptyInARow = 0;
            if (limit() > shown) {
                withdraw();
            }
        } else if (request != null && request.hasTimedOut() && arrivals.isEmpty() && passed > LAST_LOOK_NANOS) {
            withdraw();
            endEmpty();
        }
    }
}
