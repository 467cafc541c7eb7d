package io.holdfast.internal.ra;

import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkAdapter;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Requests a message for each of one bean's free sessions, and runs each delivery as a piece of Work. */
final class Activation {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);
    private static final long PAUSE_ON_STANDBY = TimeUnit.MILLISECONDS.toNanos(100);

    /** Each session is a separate consumer with one delivery at a time, which keeps a message group in order. */
    private static final class Session {
        final Receiver receiver;

        @Nullable
        ReceiveRequest request;

        boolean delivering;

        Session(Receiver receiver) {
            this.receiver = receiver;
        }
    }

    private final Node node;
    private final DestinationName destination;
    private final ActivationConfig config;
    private final Receiver receiver;
    private final List<Session> sessions;
    private final BeanDelivery bean;
    private final WorkManager workManager;
    private final Runner runner;

    /** Belongs to the runner's thread. A field, so that an Error in the middle of a step drops no delivery. */
    private final Queue<DeliveryWork> arrived;

    private int busy;
    private boolean stopped;
    private boolean failing;
    private boolean awaitingMaster;
    private long resumeAtNanos;
    private long toldToEndAtNanos;

    Activation(Node node, ActivationConfig config, BeanDelivery bean, WorkManager workManager, Runner runner)
            throws ResourceException {
        this.node = node;
        this.destination = config.spec().destination();
        this.config = config;
        this.receiver = config.open(node);
        this.sessions = Stream.generate(receiver::sibling)
                .limit(config.sessions())
                .map(one -> config.exclusive() ? one.exclusive() : one)
                .map(Session::new)
                .toList();
        this.arrived = new ArrayDeque<>(sessions.size());
        this.bean = bean;
        this.workManager = workManager;
        this.runner = runner;
        this.resumeAtNanos = node.scheduler().nanoTime();
        // Subscribe before the application publishes.
        node.establishSoon(receiver);
    }

    long step() {
        long pause;
        synchronized (this) {
            sessions.forEach(this::collect);
            pause = ask();
        }
        // Outside the lock, since a full WorkManager may block until a delivery ends.
        while (!arrived.isEmpty()) {
            schedule(arrived.remove());
        }
        return pause;
    }

    private void collect(Session session) {
        ReceiveRequest request = session.request;
        if (request == null || !request.result().isDone()) {
            return;
        }
        try {
            Optional<Delivery> delivery = request.result().join();
            // First what takes heap, so that after an Error the session still has its request.
            delivery.ifPresent(one -> arrived.add(new DeliveryWork(session, one)));
            session.request = null;
            session.delivering = delivery.isPresent();
            busy += session.delivering ? 1 : 0;
        } catch (CompletionException e) {
            session.request = null;
            StoreException failure = StoreException.of(e);
            if (failure.kind() == StoreException.Kind.NOT_MASTER) {
                awaitMaster(failure);
            } else {
                pause(failure);
            }
        }
    }

    /** The subscription stays open meanwhile, so it misses nothing between the takeover and the next request. */
    private void awaitMaster(StoreException refusal) {
        if (!awaitingMaster) {
            String reason = refusal.getMessage();
            LOG.log(Level.INFO, "Delivery from %s waits until this node is master. %s".formatted(destination, reason));
        }
        awaitingMaster = true;
        resumeAtNanos = node.scheduler().nanoTime() + PAUSE_ON_STANDBY;
    }

    private long ask() {
        if (stopped) {
            return Worker.IDLE;
        }
        long pause = resumeAtNanos - node.scheduler().nanoTime();
        if (pause > 0) {
            return pause;
        }
        if ((awaitingMaster && !receiver.mayBeServed()) || !bean.isReady()) {
            return PAUSE_ON_STANDBY;
        }
        awaitingMaster = false;
        for (Session session : sessions) {
            if (session.request == null && !session.delivering) {
                session.request = session.receiver.request();
                Background.whenDone(session.request.result(), (delivery, failure) -> runner.wake());
            }
        }
        return Worker.IDLE;
    }

    private void schedule(DeliveryWork work) {
        try {
            workManager.scheduleWork(work, WorkManager.INDEFINITE, null, work);
        } catch (WorkException | RuntimeException | Error e) {
            work.refused(e);
        }
    }

    /** A WorkManager may turn down Work that it had accepted, and says so only to a listener. */
    private final class DeliveryWork extends WorkAdapter implements Work {
        private final Session session;
        private final Delivery delivery;
        private final AtomicBoolean taken = new AtomicBoolean();

        DeliveryWork(Session session, Delivery delivery) {
            this.session = session;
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
            finished(session, failure);
        }

        /** Ignored: the adapter's stop decides when to interrupt a bean. */
        @Override
        public void release() {}

        @Override
        public void workRejected(WorkEvent event) {
            refused(requireNonNullElseGet(event.getException(), WorkException::new));
        }

        /** The server calls this without {@link #run} if it could not set the Work up. */
        @Override
        public void workCompleted(WorkEvent event) {
            if (!taken.get()) {
                workRejected(event);
            }
        }

        void refused(Throwable reason) {
            if (!taken.getAndSet(true)) {
                try {
                    delivery.putBackUnseen();
                } finally {
                    finished(session, reason);
                }
            }
        }
    }

    private synchronized void finished(Session session, @Nullable Throwable failure) {
        session.delivering = false;
        busy--;
        notifyAll();
        runner.wake();
        // Last, since the log may meet a full heap.
        if (failure == null) {
            failing = false;
            resumeAtNanos = node.scheduler().nanoTime();
        } else {
            pause(failure);
        }
    }

    /** A run of failures gets one log entry. A transaction that has failed is in the log already, with its message. */
    private void pause(Throwable failure) {
        Level level = failing || stopped || failure instanceof LocalTransactionException ? Level.DEBUG : Level.WARNING;
        LOG.log(level, "Delivery from " + destination + " failed, and will be retried", failure);
        failing = true;
        resumeAtNanos = node.scheduler().nanoTime() + PAUSE_AFTER_FAILURE;
    }

    synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        toldToEndAtNanos = System.nanoTime();
        for (Session session : sessions) {
            if (session.request != null) {
                session.request.abandon();
                session.request = null;
            }
        }
    }

    /** Releases the bean's groups and subscription. A non-durable subscription ends here, with its messages. */
    void close() {
        sessions.forEach(session -> session.receiver.close());
        receiver.close();
    }

    /** Returns whether every delivery has ended within {@code limit} after {@link #stop} or {@link #cutShort}. */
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
                "Stopping with %s deliveries from %s still running. %s".formatted(busy, destination, consequence));
    }

    synchronized void cutShort() {
        toldToEndAtNanos = System.nanoTime();
        bean.cutShort();
    }

    ActivationConfig config() {
        return config;
    }
}
