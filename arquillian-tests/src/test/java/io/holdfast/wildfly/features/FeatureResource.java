package io.holdfast.wildfly.features;

import io.holdfast.wildfly.probe.Ending;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.RequestScoped;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.transaction.UserTransaction;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.List;

/** The HTTP face of features.war. Every answer is empty or a JSON array of strings. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@RequestScoped
public class FeatureResource {
    @Resource
    private ConnectionFactory factory;

    @Resource(lookup = Definitions.FACTORY)
    private ConnectionFactory defined;

    @Resource(lookup = Definitions.UNTRANSACTED)
    private ConnectionFactory untransacted;

    @Resource(lookup = Definitions.LOCKED_OUT)
    private ConnectionFactory lockedOut;

    @Resource(lookup = Definitions.REQUESTS)
    private Queue requests;

    @Resource
    private UserTransaction transaction;

    @POST
    @Path("publish")
    public void publish(
            @QueryParam("topic") String topic,
            @QueryParam("priority") int priority,
            @QueryParam("text") List<String> texts) {
        try (JMSContext jms = factory.createContext()) {
            texts.forEach(text -> jms.createProducer().setPriority(priority).send(jms.createTopic(topic), text));
        }
    }

    /** Reads from the durable subscription of a stopped bean, which shows what it is called. */
    @POST
    @Path("take-over")
    public List<String> takeOver(@QueryParam("subscription") String name) {
        try (JMSContext jms = defined.createContext()) {
            return List.of(
                    jms.createDurableConsumer(jms.createTopic("news"), name).receiveBody(String.class, 10_000));
        }
    }

    @POST
    @Path("take-over-shared")
    public List<String> takeOverShared(@QueryParam("subscription") String name) {
        try (JMSContext jms = factory.createContext()) {
            return List.of(jms.createSharedDurableConsumer(jms.createTopic("news"), name)
                    .receiveBody(String.class, 10_000));
        }
    }

    /** Holds three connections until a thread that wants a fourth is seen waiting in the pool. */
    @POST
    @Path("exhaust-pool")
    public List<String> exhaustPool() throws InterruptedException {
        ConnectionFactory pool = defined;
        Thread fourth = new Thread(() -> pool.createContext().close());
        List<JMSContext> held = List.of(pool.createContext(), pool.createContext(), pool.createContext());
        fourth.start();
        while (fourth.isAlive() && fourth.getState() != Thread.State.TIMED_WAITING) {
            fourth.join(10);
        }
        String outcome = fourth.isAlive() ? "the fourth waited" : "the fourth did not wait";
        held.forEach(JMSContext::close);
        fourth.join();
        return List.of(outcome);
    }

    /** One commit, so that all of them are waiting when the bean's sessions ask. */
    @POST
    @Path("send-groups")
    public void sendGroups(@QueryParam("group") List<String> groups, @QueryParam("count") int count) throws Exception {
        transaction.begin();
        try (JMSContext jms = factory.createContext()) {
            for (String group : groups) {
                for (int i = 1; i <= count; i++) {
                    jms.createProducer()
                            .setProperty("JMSXGroupID", group)
                            .send(jms.createQueue("grouped"), Integer.valueOf(i));
                }
            }
        }
        transaction.commit();
    }

    /** The untrusted content is a class of a bundled library, in a package that is not named in trustedPackages. */
    @POST
    @Path("request")
    public List<String> request(@QueryParam("trusted") boolean trusted) {
        try (JMSContext jms = factory.createContext()) {
            TemporaryQueue replies = jms.createTemporaryQueue();
            jms.createProducer().setJMSReplyTo(replies).send(requests, new Parcel(trusted ? "rope" : Ending.COMMIT));
            return List.of(jms.createConsumer(replies).receiveBody(String.class, 30_000));
        }
    }

    /** Sends through both factories in a transaction that commits, and in one that rolls back. */
    @POST
    @Path("use-defined")
    public List<String> useDefined(@QueryParam("queue") String queue) throws Exception {
        transaction.begin();
        sendThroughBoth(queue, "commit");
        transaction.commit();
        transaction.begin();
        sendThroughBoth(queue, "rollback");
        transaction.rollback();
        try (JMSContext own = defined.createContext();
                JMSContext usual = factory.createContext()) {
            return List.of(own.getClientID(), String.valueOf(usual.getClientID()));
        }
    }

    private void sendThroughBoth(String queue, String ending) {
        try (JMSContext inside = defined.createContext();
                JMSContext outside = untransacted.createContext()) {
            outside.createProducer().send(outside.createQueue(queue), "outside " + ending);
            inside.createProducer().send(inside.createQueue(queue), "inside " + ending);
        }
    }

    @POST
    @Path("log-in")
    public List<String> logIn() {
        return List.of(
                outcome(
                        "right",
                        () -> factory.createConnection("alice", "looking-glass").close()),
                outcome(
                        "wrong",
                        () -> factory.createConnection("alice", "forgotten").close()),
                outcome(
                        "wrong context",
                        () -> factory.createContext("bob", "looking-glass").close()),
                outcome("wrong definition", () -> lockedOut.createConnection().close()),
                outcome(
                        "overruled definition",
                        () -> lockedOut.createContext("alice", "looking-glass").close()));
    }

    @POST
    @Path("try-forbidden")
    public List<String> tryForbidden() throws JMSException {
        try (Connection connection = factory.createConnection()) {
            String clientId = outcome("client id", () -> connection.setClientID("mine"));
            Session session = connection.createSession();
            Queue queue = session.createQueue("forbidden");
            return List.of(
                    clientId,
                    outcome("listener", () -> session.createConsumer(queue).setMessageListener(message -> {})),
                    outcome("exception listener", () -> connection.setExceptionListener(failure -> {})),
                    outcome("stop", connection::stop),
                    outcome(
                            "asynchronous send",
                            () -> session.createProducer(queue).send(session.createTextMessage("sent"), new Deaf())),
                    outcome("second session", connection::createSession));
        }
    }

    private interface Call {
        void run() throws JMSException;
    }

    private static String outcome(String what, Call call) {
        try {
            call.run();
            return what + ": done";
        } catch (JMSException | JMSRuntimeException e) {
            return what + ": " + e.getClass().getSimpleName();
        }
    }

    private static final class Deaf implements CompletionListener {
        @Override
        public void onCompletion(Message message) {}

        @Override
        public void onException(Message message, Exception failure) {}
    }
}
