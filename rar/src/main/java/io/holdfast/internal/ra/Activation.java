package io.holdfast.internal.ra;

import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.broker.Delivery;
import io.holdfast.internal.broker.Pull;
import io.holdfast.internal.broker.Receiver;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkAdapter;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Pulls from one bean's queue while the bean has a free session, and runs each delivery as a piece of Work. */
final class Activation {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);

    private final Node node;
    private final DestinationName queue;
    private final Receiver receiver;
    private final int maxSessions;
    private final BeanDelivery bean;
    private final WorkManager workManager;
    private final Runner runner;

    private @Nullable Pull pull;
    private int busy;
    private boolean stopped;
    private boolean failing;
    private long resumeAtNanos;
    private long toldToEndAtNanos;

    Activation(
            Node node,
            DestinationName queue,
            int maxSessions,
            BeanDelivery bean,
            WorkManager workManager,
            Runner runner)
            throws JMSException {
        this.node = node;
        this.receiver = node.broker().directory().receive(queue, Selector.ALL);
        this.queue = queue;
        this.maxSessions = maxSessions;
        this.bean = bean;
        this.workManager = workManager;
        this.runner = runner;
    }

    long step() {
        Optional<Delivery> arrived;
        synchronized (this) {
            if (pull == null) {
                return ask();
            }
            CompletableFuture<Optional<Delivery>> result = pull.result();
            if (!result.isDone()) {
                return Worker.IDLE;
            }
            pull = null;
            try {
                arrived = result.join();
            } catch (CompletionException e) {
                pause(StoreException.of(e));
                return Worker.AGAIN;
            }
            busy += arrived.isPresent() ? 1 : 0;
        }
        // Outside the lock, since a full WorkManager may block until a delivery ends.
        arrived.ifPresent(this::schedule);
        return Worker.AGAIN;
    }

    private long ask() {
        if (stopped || busy >= maxSessions) {
            return Worker.IDLE;
        }
        long pause = resumeAtNanos - node.scheduler().nanoTime();
        if (failing && pause > 0) {
            return pause;
        }
        pull = receiver.pull();
        var unused = pull.result().whenComplete((delivery, failure) -> runner.wake());
        return Worker.IDLE;
    }

    private void schedule(Delivery delivery) {
        DeliveryWork work = new DeliveryWork(delivery);
        try {
            workManager.scheduleWork(work, WorkManager.INDEFINITE, null, work);
        } catch (WorkException | RuntimeException | Error e) {
            work.refused(e);
        }
    }

    /** A WorkManager may turn down Work that it had accepted, and says so only to a listener. */
    private final class DeliveryWork extends WorkAdapter implements Work {
        private final Delivery delivery;
        private final AtomicBoolean taken = new AtomicBoolean();

        DeliveryWork(Delivery delivery) {
            this.delivery = delivery;
        }

        @Override
        public void run() {
            if (taken.getAndSet(true)) {
                return;
            }
            Throwable failure = null;
            try {
                bean.deliver(delivery);
            } catch (ResourceException | JMSException | RuntimeException | Error e) {
                failure = e;
            }
            finished(failure);
        }

        /** The adapter's stop decides when a bean has had its time. */
        @Override
        public void release() {}

        @Override
        public void workRejected(WorkEvent event) {
            refused(requireNonNullElseGet(event.getException(), WorkException::new));
        }

        /** Comes without a run if the server could not set the Work up. */
        @Override
        public void workCompleted(WorkEvent event) {
            if (!taken.get()) {
                workRejected(event);
            }
        }

        void refused(Throwable reason) {
            if (!taken.getAndSet(true)) {
                delivery.putBackUnseen();
                finished(reason);
            }
        }
    }

    private synchronized void finished(@Nullable Throwable failure) {
        if (failure == null) {
            failing = false;
        } else {
            pause(failure);
        }
        busy--;
        notifyAll();
        runner.wake();
    }

    /** A run of failures gets one log entry. */
    private void pause(Throwable failure) {
        LOG.log(
                failing || stopped ? Level.DEBUG : Level.WARNING,
                "Delivery from " + queue + " failed, and will be retried",
                failure);
        failing = true;
        resumeAtNanos = node.scheduler().nanoTime() + PAUSE_AFTER_FAILURE;
    }

    synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        toldToEndAtNanos = System.nanoTime();
        if (pull != null) {
            pull.abandon();
            pull = null;
        }
    }

    /** Returns whether every delivery has ended within that time of {@link #stop} or {@link #cutShort}. */
    synchronized boolean awaitIdle(Duration limit) {
        long deadlineNanos = toldToEndAtNanos + limit.toNanos();
        try {
            while (busy > 0 && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return isIdle();
    }

    synchronized boolean isIdle() {
        return busy == 0;
    }

    synchronized void warnOfRunning(String consequence) {
        LOG.log(
                Level.WARNING,
                "Stopping with %d deliveries from %s still running. %s".formatted(busy, queue, consequence));
    }

    synchronized void cutShort() {
        toldToEndAtNanos = System.nanoTime();
        bean.cutShort();
    }
}
