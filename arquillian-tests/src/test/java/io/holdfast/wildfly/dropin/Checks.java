package io.holdfast.wildfly.dropin;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.naming.InitialContext;

/** An application for the built-in broker, with nothing of Holdfast's. A request runs one check, and answers with what it saw. */
@JMSDestinationDefinition(name = "java:app/jms/inbox", interfaceName = "jakarta.jms.Queue")
@JMSDestinationDefinition(name = "java:app/jms/own", interfaceName = "jakarta.jms.Queue")
@JMSDestinationDefinition(name = "java:module/jms/own", interfaceName = "jakarta.jms.Queue")
@JMSDestinationDefinition(name = "java:comp/env/jms/own", interfaceName = "jakarta.jms.Queue")
@WebServlet("/check")
@SuppressWarnings("BanJNDI") // The names are the test's own.
public class Checks extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final long WAIT_MILLIS = 20_000;

    @Resource(mappedName = "java:/JmsXA")
    private transient XAConnectionFactory xaFactory;

    @Resource(lookup = "java:/ConnectionFactory")
    private transient ConnectionFactory plain;

    @Resource(lookup = "java:app/jms/own")
    private transient Queue own;

    @Resource
    private transient UserTransaction transaction;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (JMSContext context = plain.createContext()) {
            response.getWriter()
                    .print(run(
                            request.getParameter("what"),
                            request.getParameter("name"),
                            request.getParameter("text"),
                            context));
        } catch (Exception e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private Object run(String what, String name, String text, JMSContext context) throws Exception {
        JMSProducer producer = context.createProducer();
        switch (what) {
            case "send" -> producer.send(InitialContext.<Destination>doLookup(name), text);
            case "sendOwn" -> producer.send(InitialContext.<Destination>doLookup(name), new Invoice(text));
            case "sendBundled" -> producer.send(InitialContext.<Destination>doLookup(name), new Bundled(text));
            case "sendServers" ->
                producer.send(InitialContext.<Destination>doLookup(name), new NotSupportedException(text));
            case "drain" -> {
                return drain(context, InitialContext.doLookup(name));
            }
            case "roundTrip" -> {
                Destination destination = InitialContext.doLookup(name);
                JMSConsumer consumer = context.createConsumer(destination);
                producer.send(destination, text);
                Message message = consumer.receive(WAIT_MILLIS);
                return message.getBody(String.class) + " " + destination.equals(message.getJMSDestination());
            }
            case "resume" -> {
                try (JMSConsumer consumer =
                        context.createSharedDurableConsumer(InitialContext.doLookup("java:/topic/news"), name)) {
                    return text.isEmpty() ? "" : consumer.receiveBody(String.class, WAIT_MILLIS);
                }
            }
            case "rollBack" -> rollBack(InitialContext.doLookup(name));
            case "xaCast" -> sendThroughXaSessions();
            case "listen" -> {
                CompletableFuture<Message> heard = new CompletableFuture<>();
                context.createConsumer(own).setMessageListener(message -> heard.complete(readable(message)));
                try (JMSContext local = plain.createContext(JMSContext.SESSION_TRANSACTED)) {
                    local.createProducer().send(own, new Invoice("undone"));
                    local.rollback();
                    local.createProducer().send(own, new Invoice(text));
                    local.commit();
                }
                return heard.get(WAIT_MILLIS, TimeUnit.MILLISECONDS).getBody(Invoice.class);
            }
            case "duplicate" ->
                producer.setProperty("_AMQ_DUPL_ID", text).send(own, "first").send(own, "second");
            case "schedule" -> {
                long due = System.currentTimeMillis() + 700;
                producer.setProperty("_AMQ_SCHED_DELIVERY", due).send(own, text);
                return context.createConsumer(own).receiveBody(String.class, WAIT_MILLIS) + " "
                        + (System.currentTimeMillis() >= due);
            }
            case "wildcard" -> {
                JMSConsumer consumer = context.createConsumer(InitialContext.doLookup("java:/topic/prices"));
                producer.send(InitialContext.<Destination>doLookup("java:/topic/costs.eu"), "cost");
                producer.send(InitialContext.<Destination>doLookup("java:/topic/prices.eu"), "price");
                return consumer.receiveBody(String.class, WAIT_MILLIS);
            }
            default -> throw new IllegalArgumentException(what);
        }
        return what.startsWith("send") ? "" : drain(context, own);
    }

    /** Reads the body on the listener's thread, which must see the application's classes. */
    private static Message readable(Message message) {
        try {
            message.getBody(Invoice.class);
            return message;
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends at a mark of its own, since Artemis may answer {@code receiveNoWait} with null while it has messages. */
    private static List<String> drain(JMSContext context, Queue queue) {
        context.createProducer().send(queue, "end");
        try (JMSConsumer consumer = context.createConsumer(queue)) {
            return Stream.generate(() -> consumer.receiveBody(String.class, WAIT_MILLIS))
                    .takeWhile(body -> !body.equals("end"))
                    .toList();
        }
    }

    private void rollBack(ConnectionFactory factory) throws Exception {
        transaction.begin();
        try (JMSContext context = factory.createContext()) {
            context.createProducer().send(own, "sent");
        } finally {
            transaction.rollback();
        }
    }

    private void sendThroughXaSessions() throws Exception {
        for (String outcome : List.of("undone", "committed")) {
            transaction.begin();
            try (XAConnection connection = xaFactory.createXAConnection()) {
                XASession session = connection.createXASession();
                session.createProducer(own).send(session.createTextMessage(outcome));
            }
            if (outcome.equals("undone")) {
                transaction.rollback();
            } else {
                transaction.commit();
            }
        }
        ((XAConnectionFactory) plain).createXAContext().close();
    }
}
