package io.holdfast.benchmarks.failover;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Moves a Route's messages from its input to its output, in transactions of which some roll back. */
record Relay(Route route, Coordinator coordinator) {
    private static final int MOST_AT_ONCE = 50;
    private static final int MOST_TRANSACTIONS = 40;
    private static final int ONE_ROLLBACK_IN = 30;
    private static final int PROMPT_DELIVERIES = 3;
    private static final long WAIT_MILLIS = 500;

    /** So that a fault is likely to find a message in the relay's hands. */
    private static final Duration WORK = Duration.ofMillis(15);

    private static final Duration LONGEST_BATCH = Duration.ofMillis(150);

    private static final AtomicLong BRANCHES = new AtomicLong();

    private interface Transaction {
        /** Returns whether it found a message. */
        boolean run(JMSConsumer consumer, boolean last) throws JMSException, XAException;
    }

    boolean takeTurn(JMSContext context) throws JMSException, XAException {
        return takeTurn(
                context,
                (consumer, last) -> context instanceof XAJMSContext xa
                        ? inTwoPhases(xa, consumer, last)
                        : locally(context, consumer, last));
    }

    boolean takeTurn(JMSContext context, OneCommit host) throws JMSException, XAException {
        return takeTurn(context, (consumer, last) -> inOneCommit(host, context, consumer, last));
    }

    /** One consumer lasts for several transactions, which lets it prefetch, and closes inside the last of them. */
    private boolean takeTurn(JMSContext context, Transaction transaction) throws JMSException, XAException {
        try (JMSConsumer consumer = route.readInput(context)) {
            boolean busy = true;
            for (int left = random(MOST_TRANSACTIONS); busy && left >= 0; left--) {
                busy = transaction.run(consumer, left == 0);
            }
        }
        return true;
    }

    private boolean inOneCommit(OneCommit host, JMSContext context, JMSConsumer consumer, boolean last)
            throws JMSException {
        List<String> moved = new ArrayList<>();
        boolean committed = host.run(() -> {
            moved.addAll(move(context, consumer, last));
            host.insert(moved);
            return random(ONE_ROLLBACK_IN) != 0;
        });
        if (committed) {
            moved.forEach(id -> Event.print(Event.Type.CONSUMED, id));
        }
        return !moved.isEmpty();
    }

    private boolean locally(JMSContext context, JMSConsumer consumer, boolean last) throws JMSException {
        List<String> moved = move(context, consumer, last);
        if (random(ONE_ROLLBACK_IN) == 0) {
            context.rollback();
        } else {
            context.commit();
            moved.forEach(id -> Event.print(Event.Type.CONSUMED, id));
        }
        return !moved.isEmpty();
    }

    private boolean inTwoPhases(XAJMSContext context, JMSConsumer consumer, boolean last)
            throws JMSException, XAException {
        XAResource resource = context.getXAResource();
        Xid xid = coordinator.begin(resource, Account.id(coordinator.run() + "-relay", BRANCHES.incrementAndGet()));
        List<String> moved = move(context, consumer, last);
        if (coordinator.prepare(resource, xid)) {
            boolean commit = random(ONE_ROLLBACK_IN) != 0;
            if (commit) {
                moved.forEach(id -> Event.print(Event.Type.CONSUMED, id));
            }
            Coordinator.settle(resource, xid, commit);
        }
        return !moved.isEmpty();
    }

    private List<String> move(JMSContext context, JMSConsumer consumer, boolean last) throws JMSException {
        List<String> moved = new ArrayList<>();
        int most = 1 + random(random(2) == 0 ? 3 : MOST_AT_ONCE);
        Message message = consumer.receive(WAIT_MILLIS);
        long deadline = System.nanoTime() + LONGEST_BATCH.toNanos();
        while (message != null) {
            String id = message.getBody(String.class);
            if (moved.isEmpty()) {
                Event.print(Event.Type.DELIVERED, id);
                Load.pause(WORK);
            }
            moved.add(id);
            context.createProducer()
                    .setProperty(Route.BACKED_OFF, message.getIntProperty("JMSXDeliveryCount") > PROMPT_DELIVERIES)
                    .send(route.output(), id);
            message = moved.size() < most && System.nanoTime() - deadline < 0 ? consumer.receiveNoWait() : null;
        }
        if (last) {
            consumer.close();
        }
        return moved;
    }

    private static int random(int bound) {
        return ThreadLocalRandom.current().nextInt(bound);
    }
}
