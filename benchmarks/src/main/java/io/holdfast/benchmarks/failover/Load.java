package io.holdfast.benchmarks.failover;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** What each node does whatever its role: it sends and relays on every Route. */
final class Load {
    /** Each is part of the ids of its messages. */
    static final List<String> PRODUCERS = List.of("plain", "local", "managed", "group");

    private static final int GROUPS = 3;

    private final HoldfastConnectionFactory factory;
    private final String run;
    private final Coordinator coordinator;
    private final LoadThreads senders = new LoadThreads();
    private final LoadThreads relays = new LoadThreads();

    private long published;

    private interface Sending {
        void run() throws JMSException;
    }

    Load(HoldfastConnectionFactory factory, String node, String run) {
        this.factory = factory;
        this.run = run;
        this.coordinator = new Coordinator(node, run);
    }

    /** Work that would be in two phases is in one commit, if there is a supplier of those. */
    void start(@Nullable Supplier<OneCommit> hosts) {
        senders.repeat(factory::createXAContext, (context, round) -> {
            coordinator.recover(context.getXAResource());
            return false;
        });
        senders.repeat(factory::createContext, (context, round) -> send(context, Route.ORDERED, "plain", round));
        senders.repeat(this::transacted, (context, round) -> send(context, Route.TWO_PHASE, "local", round));

        senders.repeat(factory::createContext, (context, round) -> publish(context));
        FreshTopics topics = new FreshTopics(run);
        senders.repeat(factory::createContext, (context, round) -> topics.subscribe(context));
        senders.repeat(factory::createContext, topics::publish);
        relay(Route.ORDERED, this::transacted);

        relay(Route.GROUPED, this::transacted);
        if (hosts == null) {
            senders.repeat(factory::createXAContext, this::sendInTwoPhases);
            relay(Route.TWO_PHASE, factory::createXAContext);
            relay(Route.GROUPED, factory::createXAContext);
        } else {
            OneCommit host = hosts.get();
            senders.repeat(host::createContext, (context, round) -> sendInOneCommit(host, context, round));
            relay(Route.TWO_PHASE, hosts.get());
            relay(Route.GROUPED, hosts.get());
        }
    }

    private void relay(Route route, Supplier<JMSContext> contexts) {
        Relay relay = new Relay(route, coordinator);
        relays.repeat(contexts, (context, round) -> relay.takeTurn(context));
    }

    private void relay(Route route, OneCommit host) {
        Relay relay = new Relay(route, coordinator);
        relays.repeat(host::createContext, (context, round) -> relay.takeTurn(context, host));
    }

    void windDown() throws InterruptedException {
        (senders.isFinishing() ? relays : senders).finish();
    }

    private JMSContext transacted() {
        return factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    private boolean send(JMSContext context, Route route, String producer, long round) throws JMSException {
        String id = Account.id(run + "-" + producer, round);
        boolean transacted = context.getTransacted();
        return report(id, route, () -> {
            context.createProducer().send(route.input(), id);
            if (transacted) {
                context.commit();
            }
        });
    }

    private boolean sendInOneCommit(OneCommit host, JMSContext context, long round) throws JMSException {
        String id = Account.id(run + "-managed", round);
        return report(
                id,
                Route.ORDERED,
                () -> host.run(() -> {
                    context.createProducer().send(Route.ORDERED.input(), id);
                    return true;
                }));
    }

    private static boolean report(String id, Route route, Sending sending) throws JMSException {
        Event.print(Event.Type.SENDING, id);
        try {
            sending.run();
        } catch (JMSRuntimeException e) {
            if (!"OUTCOME_UNKNOWN".equals(e.getErrorCode())) {
                Event.print(Event.Type.REFUSED, id);
            }
            throw e;
        }
        Event.print(Event.Type.SENT, id);
        pause(route.betweenSends());
        return true;
    }

    private boolean sendInTwoPhases(XAJMSContext context, long round) throws XAException {
        String id = Account.id(run + "-managed", round);
        Event.print(Event.Type.SENDING, id);
        XAResource resource = context.getXAResource();
        Xid xid = coordinator.begin(resource, id);
        context.createProducer().send(Route.ORDERED.input(), id);
        if (coordinator.prepare(resource, xid)) {
            Event.print(Event.Type.SENT, id);
            Coordinator.settle(resource, xid, true);
        } else {
            Event.print(Event.Type.REFUSED, id);
        }
        pause(Route.ORDERED.betweenSends());
        return true;
    }

    /** Sends each message until that has worked twice, and leaves it to the duplicate key to store it once. */
    private boolean publish(JMSContext context) {
        if (published == 0) {
            Route.GROUPED.readInput(context).close();
        }
        String group = run + "-group" + published % GROUPS;
        String id = Account.id(group, published);
        Event.print(Event.Type.SENDING, id);
        context.createProducer()
                .setProperty("JMSXGroupID", group)
                .setProperty("HoldfastDedupId", id)
                .send(Route.GROUPED.input(), id)
                .send(Route.GROUPED.input(), id);
        Event.print(Event.Type.SENT, id);
        published++;
        pause(Route.GROUPED.betweenSends());
        return true;
    }

    static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
    }
}
