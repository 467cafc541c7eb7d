package io.holdfast.benchmarks.peers;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads of the workloads, on one provider. They use the standard API alone. */
final class Traffic {
    private static final String QUEUE = "bench";
    static final int REFUSED_PRIORITY = 9;
    private static final int THREADS = 16;
    private static final int DRAINERS = 8;
    private static final int AT_ONCE = 500;
    private static final long POLL_MILLIS = 100;
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final Callable<Provider> starter;
    private final Variant variant;
    private final Tally tally;
    private final List<Connection> connections = new ArrayList<>();
    private Provider provider;
    private Meter meter = new Meter();

    Traffic(Callable<Provider> starter) throws Exception {
        this(starter, Variant.PLAIN);
    }

    Traffic(Callable<Provider> starter, Variant variant) throws Exception {
        this.variant = variant;
        this.tally = new Tally(variant);
        this.starter = starter;
        this.provider = starter.call();
    }

    /** Starts a workload that goes on until {@link #check}. */
    Meter start(Workload workload) throws Exception {
        switch (workload) {
            case SEND1 -> send(1);
            case SEND32 -> send(32);
            case PIPE -> pipe();
            case XA -> relayInTwoPhases();
            case DRAIN -> throw new IllegalArgumentException("drain comes to an end, and cannot be run for a time");
        }
        return meter;
    }

    void awaitOpen() throws JMSException {
        session(Session.AUTO_ACKNOWLEDGE);
    }

    void stop() throws Exception {
        provider.stop();
    }

    private Session session(int mode) throws JMSException {
        return session(provider.factory(), mode);
    }

    private Session session(ConnectionFactory factory, int mode) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.start();
        return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    private void send(int threads) throws JMSException {
        for (int i = 0; i < threads; i++) {
            Session session = session(Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(session.createQueue(QUEUE));
            int refusalPeriod = i == 0 ? variant.refusalPeriod() : 0;
            AtomicInteger sends = new AtomicInteger();
            meter.repeat(() -> {
                if (refusalPeriod > 0 && sends.incrementAndGet() % refusalPeriod == 0) {
                    sendRefused(session, producer);
                    return;
                }
                Message message = tally.next(session);
                long start = System.nanoTime();
                producer.send(message);
                meter.done(start);
            });
        }
    }

    private static void sendRefused(Session session, MessageProducer producer) throws JMSException {
        Message message = session.createMessage();
        try {
            producer.send(message, DeliveryMode.PERSISTENT, REFUSED_PRIORITY, 0);
        } catch (JMSException refused) {
            return;
        }
        throw new IllegalStateException("The database has taken a message that it was to refuse");
    }

    private void pipe() throws JMSException {
        Semaphore room = new Semaphore(variant.inFlight());
        for (int i = 0; i < THREADS; i++) {
            Session receiving = session(
                    provider.consuming(),
                    variant == Variant.DUPS_OK ? Session.DUPS_OK_ACKNOWLEDGE : Session.SESSION_TRANSACTED);
            MessageConsumer consumer = receiving.createConsumer(receiving.createQueue(QUEUE));
            meter.repeat(() -> {
                Message message = consumer.receive(POLL_MILLIS);
                if (message != null) {
                    if (variant != Variant.DUPS_OK) {
                        receiving.commit();
                    }
                    tally.consumed(message);
                    meter.done(Tally.madeAt(message));
                    room.release();
                }
            });
        }
        for (int i = 0; i < THREADS; i++) {
            Session sending = session(Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = sending.createProducer(sending.createQueue(QUEUE));
            if (variant == Variant.DELAYED) {
                producer.setDeliveryDelay(variant.delayMillis());
            }
            meter.repeat(() -> {
                if (room.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                    producer.send(tally.next(sending));
                }
            });
        }
    }

    private void relayInTwoPhases() throws Exception {
        TransactionManager manager = Narayana.start();
        List<Meter.Step> relays = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            XAConnection connection = provider.xaFactory().createXAConnection();
            connections.add(connection);
            connection.start();
            XASession session = connection.createXASession();
            MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
            MessageProducer producer = session.createProducer(session.createQueue(QUEUE));
            relays.add(() -> {
                long start = System.nanoTime();
                manager.begin();
                manager.getTransaction().enlistResource(session.getXAResource());
                Message message = consumer.receive(POLL_MILLIS);
                if (message == null) {
                    manager.rollback();
                    return;
                }
                producer.send(tally.next(session));
                manager.commit();
                tally.consumed(message);
                meter.done(start);
            });
        }
        // After the consumers, so that a provider which pushes gives each its share.
        fill(variant.inFlight());
        relays.forEach(meter::repeat);
    }

    Meter.Reading drain(int backlog) throws Exception {
        fill(backlog);
        endThreads();
        provider.stop();
        provider = starter.call();
        List<Session> sessions = new ArrayList<>();
        for (int i = 0; i < DRAINERS; i++) {
            sessions.add(session(Session.SESSION_TRANSACTED));
        }
        meter = new Meter();
        for (Session session : sessions) {
            MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
            meter.repeatWhile(() -> tally.outstanding() > 0, () -> {
                long start = System.nanoTime();
                Message message = consumer.receive(POLL_MILLIS);
                if (message != null) {
                    session.commit();
                    meter.done(start);
                    tally.consumed(message);
                }
            });
        }
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (tally.outstanding() > 0 && !meter.hasFailed() && System.nanoTime() - deadline < 0) {
            Thread.sleep(5);
        }
        Meter.Reading reading = meter.read();
        endThreads();
        expectNoneOutstanding();
        return reading;
    }

    private void fill(int count) throws JMSException {
        Session session = session(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(session.createQueue(QUEUE));
        for (int sent = 1; sent <= count; sent++) {
            producer.send(tally.next(session));
            if (sent % AT_ONCE == 0 || sent == count) {
                session.commit();
            }
        }
    }

    private void endThreads() throws Exception {
        meter.finish();
        for (Connection connection : connections) {
            connection.close();
        }
        connections.clear();
    }

    /** Ends the workload, and consumes what is left. It waits a moment after the last, in case one comes again. */
    void check() throws Exception {
        endThreads();
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
        for (int read = 1; ; read++) {
            Message message = consumer.receive(tally.outstanding() > 0 ? TIMEOUT.toMillis() / 10 : POLL_MILLIS);
            if (message == null) {
                break;
            }
            tally.consumed(message);
            if (read % AT_ONCE == 0) {
                session.commit();
            }
        }
        session.commit();
        expectNoneOutstanding();
    }

    private void expectNoneOutstanding() {
        if (tally.outstanding() != 0) {
            throw new IllegalStateException(tally.outstanding() + " messages never came");
        }
    }
}
