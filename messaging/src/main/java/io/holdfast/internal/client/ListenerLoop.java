package io.holdfast.internal.client;

import io.holdfast.internal.message.DeliveryAttempt;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Feeds one consumer's listener from a thread of its own. The session's lock keeps its listeners serial. */
final class ListenerLoop {

    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);

    private final HoldfastSession session;
    private final HoldfastConsumer consumer;
    private final MessageListener listener;
    private final Runner runner;

    /** A thread that a server lends cannot see the application's classes by itself. */
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    private final AtomicReference<@Nullable ReceiveRequest> request = new AtomicReference<>();
    private volatile boolean stopped;
    private long resumeAtNanos;

    ListenerLoop(HoldfastSession session, HoldfastConsumer consumer, MessageListener listener) {
        this.session = session;
        this.consumer = consumer;
        this.listener = listener;
        this.runner = session.client().node().scheduler().runner("listener");
        this.resumeAtNanos = now();
    }

    MessageListener listener() {
        return listener;
    }

    void start() {
        runner.start(this::step);
    }

    void wake() {
        runner.wake();
    }

    /** A message on its way is put back before this returns, so that the next consumer gets it in its turn. */
    void stop() {
        session.deliveryLock().lock();
        try {
            stopped = true;
            ReceiveRequest last = request.getAndSet(null);
            if (last != null) {
                last.abandon();
            }
        } finally {
            session.deliveryLock().unlock();
        }
        wake();
    }

    private long now() {
        return session.client().node().scheduler().nanoTime();
    }

    private long step() {
        long pause = resumeAtNanos - now();
        if (pause > 0 && !stopped) {
            return pause;
        }
        JMSException failure;
        session.deliveryLock().lock();
        try {
            return stopped ? Worker.DONE : advance();
        } catch (JMSException e) {
            failure = e;
        } catch (StoreException | CompletionException e) {
            failure = JmsErrors.of(StoreException.of(e));
        } finally {
            session.deliveryLock().unlock();
        }
        resumeAtNanos = now() + PAUSE_AFTER_FAILURE;
        session.connection().report(failure);
        // The exception listener may have left an interrupt behind too.
        Thread.interrupted();
        return PAUSE_AFTER_FAILURE;
    }

    private long advance() throws JMSException {
        ReceiveRequest current = request.get();
        if (current == null) {
            if (consumer.isDelivering()) {
                ReceiveRequest next = consumer.request();
                request.set(next);
                Background.whenDone(next.result(), (delivery, failure) -> wake());
            }
            return Worker.IDLE;
        }
        if (!current.result().isDone()) {
            return Worker.IDLE;
        }
        request.set(null);
        try {
            Optional<Delivery> delivery = current.result().join();
            if (delivery.isPresent()) {
                consumer.take(delivery.get(), null).ifPresent(this::deliver);
            }
        } catch (Error e) {
            current.forfeit();
            throw e;
        }
        return Worker.AGAIN;
    }

    private void deliver(HoldfastConsumer.Taken taken) {
        Thread thread = Thread.currentThread();
        ClassLoader lent = thread.getContextClassLoader();
        Supplier<String> title = FailedDeliveries.titleOf(taken.message());
        try {
            thread.setContextClassLoader(loader);
            listener.onMessage(taken.message());
        } catch (RuntimeException | Error e) {
            DeliveryAttempt.of(taken.message()).failed(e);
            FailedDeliveries.logWithStack(title, e);
            taken.mode().processingFailed();
            return;
        } finally {
            thread.setContextClassLoader(lent);
            // An interrupt that the listener left behind would fail the acknowledgement.
            Thread.interrupted();
        }
        taken.mode().processed();
    }
}
