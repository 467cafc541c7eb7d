package io.holdfast.internal.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.internal.xa.Transactions;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A session's asynchronous sends. Waiting sends are written as one transaction, one batch at a time, and one thread
 * calls their listeners. So writes and callbacks keep their order whatever fails.
 */
final class AsyncSends {
    static final int MAX_WAITING = 10_000;
    static final long MAX_BYTES = 32L << 20;

    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_AT_ONCE = 500;
    private static final long MAX_BYTES_AT_ONCE = 1L << 20;

    /** {@code add} is null for a send in a transaction, which has no write to wait for. */
    private record Send(
            MessageProducer producer, Change.@Nullable Add add, Message message, CompletionListener listener) {
        long weight() {
            return add == null ? 0 : add.envelope().weight();
        }
    }

    private record Outcome(Send send, @Nullable StoreException failure) {}

    private final Node node;
    private final Deque<Send> unfinished = new ArrayDeque<>();
    private final Deque<Send> unwritten = new ArrayDeque<>();
    private final Deque<Outcome> written = new ArrayDeque<>();
    /** Held while a batch is taken and written. Take this lock before the object's own monitor. */
    private final Object writing = new Object();

    private @Nullable Runner runner;
    private long bytes;
    private volatile @Nullable Thread callingBack;
    private boolean closed;

    AsyncSends(Node node) {
        this.node = node;
    }

    /** May refuse, so call this before the send has any effect. */
    synchronized void awaitSlot() throws JMSException {
        long deadline = System.nanoTime() + node.timeout().toNanos();
        while (unfinished.size() >= MAX_WAITING || bytes >= MAX_BYTES) {
            if (isCallback() || deadline - System.nanoTime() <= 0) {
                throw new ResourceAllocationException("A session may have %s asynchronous sends, or %s MiB, unfinished"
                        .formatted(MAX_WAITING, MAX_BYTES >> 20));
            }
            pause(deadline - System.nanoTime());
        }
        if (runner == null) {
            Runner started = node.scheduler().runner("sender");
            started.start(this::step);
            runner = started;
        }
    }

    synchronized void add(
            MessageProducer producer, Change.@Nullable Add add, Message message, CompletionListener listener) {
        Send send = new Send(producer, add, message, listener);
        unfinished.add(send);
        unwritten.add(send);
        bytes += send.weight();
        requireNonNull(runner).wake();
    }

    /** Waits until every completion listener has returned, unless the caller is such a listener. */
    synchronized void awaitAll() throws JMSException {
        while (!unfinished.isEmpty() && !isCallback()) {
            pause(Long.MAX_VALUE);
        }
    }

    /** Waits for the completion listeners of one producer. Refuses if the caller is a listener and would have to wait. */
    synchronized void awaitAllOf(MessageProducer producer) throws JMSException {
        while (unfinished.stream().anyMatch(send -> send.producer().equals(producer))) {
            refuseFromCallback();
            pause(Long.MAX_VALUE);
        }
    }

    private synchronized void pause(long nanos) throws JMSException {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw JmsErrors.caused(
                    new JMSException("The thread was interrupted while it waited for asynchronous sends"), e);
        }
    }

    private boolean isCallback() {
        return Thread.currentThread().equals(callingBack);
    }

    void refuseFromCallback() throws JMSException {
        if (isCallback()) {
            throw JmsErrors.illegalState("A CompletionListener must not close, commit or roll back what it belongs to");
        }
    }

    synchronized void close() {
        closed = true;
        if (runner != null) {
            runner.wake();
        }
    }

    /** Writes the sends made so far on the caller's thread, which may be a listener's or one that a listener awaits. */
    void flush() {
        synchronized (writing) {
            for (List<Send> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
                write(batch);
            }
        }
    }

    private long step() {
        Outcome next;
        synchronized (this) {
            if (unfinished.isEmpty()) {
                return closed ? Worker.DONE : Worker.IDLE;
            }
            next = written.poll();
        }
        if (next != null) {
            finish(next.send(), next.failure());
        } else {
            synchronized (writing) {
                write(nextBatch());
            }
        }
        return Worker.AGAIN;
    }

    private synchronized List<Send> nextBatch() {
        List<Send> batch = new ArrayList<>();
        long weight = 0;
        while (!unwritten.isEmpty() && batch.size() < MAX_AT_ONCE && weight <= MAX_BYTES_AT_ONCE) {
            Send send = unwritten.remove();
            batch.add(send);
            weight += send.weight();
        }
        return batch;
    }

    /** Writes one transaction for each store, so that no send pays for two phases or fails with another store. */
    private void write(List<Send> sends) {
        IdentityHashMap<Send, StoreException> failures = new IdentityHashMap<>();
        sends.stream()
                .filter(send -> send.add() != null)
                .collect(Collectors.groupingBy(
                        send -> node.brokers()
                                .knownHomeOf(requireNonNull(send.add()).destination()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .forEach(ofOneStore -> write(ofOneStore, failures));
        synchronized (this) {
            sends.forEach(send -> written.add(new Outcome(send, failures.get(send))));
        }
    }

    private void write(List<Send> sends, IdentityHashMap<Send, StoreException> failures) {
        try {
            Transaction transaction = Transactions.begin(node);
            sends.forEach(send -> transaction.send(requireNonNull(send.add())));
            Transactions.commit(node, transaction);
        } catch (RuntimeException | Error e) {
            // Whatever the failure, each send needs an outcome, or closing would wait for ever.
            StoreException failure = StoreException.of(e);
            if (failure.kind() == StoreException.Kind.REJECTED && sends.size() > 1) {
                write(sends.subList(0, sends.size() / 2), failures);
                write(sends.subList(sends.size() / 2, sends.size()), failures);
            } else {
                sends.forEach(send -> failures.put(send, failure));
            }
        }
    }

    private void finish(Send send, @Nullable StoreException failure) {
        callingBack = Thread.currentThread();
        try {
            if (failure == null) {
                send.listener().onCompletion(send.message());
            } else {
                send.listener().onException(send.message(), JmsErrors.of(failure));
            }
        } catch (RuntimeException | Error e) {
            LOG.log(Level.WARNING, "A completion listener threw", e);
        } finally {
            callingBack = null;
            // An interrupt that the listener left behind would fail the next write.
            Thread.interrupted();
        }
        synchronized (this) {
            bytes -= unfinished.remove().weight();
            notifyAll();
        }
    }
}
