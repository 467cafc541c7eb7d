package io.holdfast.internal.ra;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Tries {@code joinDataSource} in a transaction that rolls back, until that works. No transaction joins before, so a
 * wrong DataSource uses up no message's deliveries.
 */
final class JoinCheck {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long RETRY_OF_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Jakarta EE gives the manager no standard name. These are WildFly's and Payara's. */
    private static final List<String> MANAGERS =
            List.of("java:/TransactionManager", "java:appserver/TransactionManager");

    private final Node node;
    private final JoinedDataSource dataSource;
    private final Runner runner;

    private final long startedAtNanos = System.nanoTime();
    private volatile boolean passed;
    private volatile boolean stopped;
    private StoreException failure = StoreException.unavailable("joinDataSource has not been checked yet");
    private String logged = "";

    JoinCheck(Node node, JoinedDataSource dataSource, Scheduler scheduler) {
        this.node = node;
        this.dataSource = dataSource;

        this.runner = scheduler.runner("join");
    }

    void start() {
        runner.start(this::step);
    }

    void stop() {
        stopped = true;
        runner.wake();
    }

    boolean hasPassed() {
        return passed;
    }

    /** Waits out a start or an outage, for {@code callTimeoutMillis} at most. A wrong set-up fails at once. */
    void await() {
        if (!passed) {
            awaitVerdict(System.nanoTime() + node.timeout().toNanos());
        }
    }

    private synchronized void awaitVerdict(long deadlineNanos) {
        while (!passed) {
            long left = deadlineNanos - System.nanoTime();
            if (left <= 0 || failure.kind() == StoreException.Kind.MISCONFIGURED) {
                throw new StoreException(failure.kind(), failure.getMessage(), failure);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                throw StoreException.interrupted(e);
            }
        }
    }

    private long step() {
        if (stopped) {
            return Worker.DONE;
        }
        try {
            attempt();
        } catch (StoreException e) {
            return failed(e);
        }
        synchronized (this) {
            passed = true;
            notifyAll();
        }
        LOG.log(Level.INFO, "Messages commit in the transactions of joinDataSource " + dataSource.name());

        return Worker.DONE;
    }

    private void attempt() {
        List<StoreAccess> stores = node.reached(node.brokers().everyStore());
        stores.forEach(StoreAccess::awaitOpen);
        TransactionManager manager = MANAGERS.stream()
                .flatMap(name -> Names.find(name, TransactionManager.class).stream())
                .findFirst()
                .orElseThrow(() -> StoreException.unavailable(
                        "joinDataSource needs the server's transaction manager, at one of " + MANAGERS));
        for (StoreAccess store : stores) {
            try {
                manager.begin();
                try {
                    dataSource.withConnection(connection -> tryOn(store, connection));
                } finally {
                    manager.rollback();
                }
            } catch (NotSupportedException | SystemException e) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE, "No transaction could be begun to check joinDataSource", e);
            }
        }
    }

    private void tryOn(StoreAccess store, Object connection) {
        try {
            store.broker().tryPostingWithin(connection);
        } catch (StoreException e) {
            throw e.kind() == StoreException.Kind.UNAVAILABLE
                    ? e
                    : new StoreException(
                            StoreException.Kind.MISCONFIGURED,
                            "joinDataSource %s cannot be joined to %s. %s"
                                    .formatted(
                                            dataSource.name(),
                                            store.broker().settings().describePlace(),
                                            e.getMessage()),
                            e);
        }
    }

    /** The server starts the DataSource and the adapter in no fixed order, so an early failure is not news. */
    private synchronized long failed(StoreException cause) {
        failure = cause;
        notifyAll();
        boolean refused = cause.kind() == StoreException.Kind.MISCONFIGURED;
        if ((refused || System.nanoTime() - startedAtNanos > node.timeout().toNanos())
                && !stopped
                && !logged.equals(cause.getMessage())) {
            logged = cause.getMessage();
            LOG.log(refused ? Level.ERROR : Level.WARNING, "No transaction can send or receive. " + logged);
        }
        return refused ? RETRY_OF_REFUSAL_NANOS : RETRY_NANOS;
    }
}
