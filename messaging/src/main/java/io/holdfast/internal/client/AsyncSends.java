package io.holdfast.internal.client;

import io.holdfast.internal.broker.Transaction;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A session's asynchronous sends. One thread writes those that are waiting as one transaction and then calls their
 * listeners, so both keep their order whatever fails.
 */
final class AsyncSends {
    static final int MAX_WAITING = 10_000;
    static final long MAX_BYTES = 32L << 20;

    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_AT_ONCE = 500;
    private static final long MAX_BYTES_AT_ONCE = 1L << 20;

    /** The Add is null if it is in a transaction, and so has nothing to wait for. */
    private record Send(Change.@Nullable Add add, Message message, CompletionListener listener) {
        long weight() {
            return add == null ? 0 : add.envelope().weight();
        }
    }

    private final Node node;
    private final Deque<Send> unfinished = new ArrayDeque<>();
    private @Nullable Runner runner;
    private long bytes;
    private volatile @Nullable Thread callingBack;
    private boolean closed;

    AsyncSends(Node node) {
        this.node = node;
    }

    synchronized void add(Change.@Nullable Add add, Message message, CompletionListener listener) throws JMSException {
        long deadline = System.nanoTime() + node.timeout().toNanos();
        while (unfinished.size() >= MAX_WAITING || bytes >= MAX_BYTES) {
            if (isCallback() || deadline - System.nanoTime() <= 0) {
                throw new ResourceAllocationException("A session may have %d asynchronous sends, or %d MiB, unfinished"
                        .formatted(MAX_WAITING, MAX_BYTES >> 20));
            }
            pause(deadline - System.nanoTime());
        }
        if (runner == null) {
            Runner started = node.scheduler().runner("sender");
            started.start(this::step);
            runner = started;
        }
        Send send = new Send(add, message, listener);
        unfinished.add(send);
        bytes += send.weight();
        runner.wake();
    }

    /** Returns once every listener has. A listener itself cannot wait for that. */
    synchronized void awaitAll() throws JMSException {
        while (!unfinished.isEmpty() && !isCallback()) {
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

    private long step() {
        List<Send> sends = new ArrayList<>();
        synchronized (this) {
            long weight = 0;
            for (Send send : unfinished) {
                if (sends.size() == MAX_AT_ONCE || weight > MAX_BYTES_AT_ONCE) {
                    break;
                }
                sends.add(send);
                weight += send.weight();
            }
            if (sends.isEmpty()) {
                return closed ? Worker.DONE : Worker.IDLE;
            }
        }
        write(sends);
        return Worker.AGAIN;
    }

    private void write(List<Send> sends) {
        StoreException failure = null;
        try {
            Transaction transaction = node.broker().newTransaction();
            sends.stream().map(Send::add).filter(Objects::nonNull).forEach(transaction::send);
            node.commit(transaction);
        } catch (RuntimeException e) {
            failure = StoreException.of(e);
        }
        boolean oneIsAtFault = failure != null && failure.kind() == StoreException.Kind.REJECTED && sends.size() > 1;
        for (Send send : sends) {
            if (oneIsAtFault) {
                write(List.of(send));
            } else {
                finish(send, failure);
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
            // An interrupt that the listener left behind would end this thread.
            var unused = Thread.interrupted();
        }
        synchronized (this) {
            bytes -= unfinished.remove().weight();
            notifyAll();
        }
    }
}
