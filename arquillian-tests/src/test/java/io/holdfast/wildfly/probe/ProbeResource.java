package io.holdfast.wildfly.probe;

import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The probe's HTTP face. Every answer is empty or a JSON array of strings. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@RequestScoped
public class ProbeResource {
    @Inject
    private Ledger ledger;

    @Inject
    private Sender sender;

    @Inject
    private BeanManagedSender beanManaged;

    @Resource
    private ConnectionFactory defaultFactory;

    @Resource
    private ManagedThreadFactory threads;

    @POST
    @Path("create-ledger")
    public void createLedger() {
        ledger.create();
    }

    @POST
    @Path("rows")
    public List<String> rows(@QueryParam("tag") String tag) {
        return ledger.read(tag);
    }

    @POST
    @Path("send")
    public void send(@QueryParam("queue") String queue, @QueryParam("tag") String tag) {
        sender.send(queue, tag);
    }

    @POST
    @Path("publish")
    public void publish(@QueryParam("topic") String topic, @QueryParam("tag") String tag) {
        try (JMSContext jms = defaultFactory.createContext()) {
            jms.createProducer().send(jms.createTopic(topic), tag);
        }
    }

    @POST
    @Path("send-many")
    public void sendMany(@QueryParam("queue") String queue, @QueryParam("count") int count) {
        for (int i = 0; i < count; i++) {
            sender.send(queue, Integer.toString(i));
        }
    }

    @POST
    @Path("write-and-send")
    public void writeAndSend(
            @QueryParam("queue") String queue, @QueryParam("tag") String tag, @QueryParam("ending") Ending ending) {
        sender.writeAndSend(queue, tag, ending);
    }

    @POST
    @Path("start-relay")
    public void startRelay(@QueryParam("tag") String tag, @QueryParam("ending") Ending ending) {
        // This bean's request is over before the task is.
        Sender relay = sender;
        threads.newThread(() -> relay.relay(tag, ending)).start();
    }

    @POST
    @Path("send-in-turn")
    public void sendInTurn(@QueryParam("queue") String queue, @QueryParam("ending") List<Ending> endings)
            throws Exception {
        beanManaged.sendInTurn(queue, endings);
    }

    @POST
    @Path("send-late")
    public List<String> sendLate(@QueryParam("queue") String queue) throws Exception {
        return beanManaged.sendLate(queue);
    }

    /** Sends with no transaction before and after it lends its context to a bean that has one. */
    @POST
    @Path("lend-context")
    public List<String> lendContext(@QueryParam("queue") String queue) {
        try (JMSContext jms = defaultFactory.createContext()) {
            jms.createProducer().send(jms.createQueue(queue), "before");
            List<String> outcomes = sender.useForeignContext(jms, queue);
            jms.createProducer().send(jms.createQueue(queue), "after");
            return outcomes;
        }
    }

    @POST
    @Path("lend-to-new-transaction")
    public void lendToNewTransaction(@QueryParam("queue") String queue) {
        sender.lendToNewTransaction(queue);
    }

    /** Answers with its body, its reason, and the milliseconds since it was first sent. */
    @POST
    @Path("dead-letter")
    public List<String> deadLetter() throws JMSException {
        try (JMSContext jms = defaultFactory.createContext()) {
            Message dead = jms.createConsumer(jms.createQueue("DLQ")).receive(60_000);
            return List.of(
                    dead.getBody(String.class),
                    dead.getStringProperty("HoldfastReason"),
                    Long.toString(System.currentTimeMillis() - dead.getJMSTimestamp()));
        }
    }

    /** Reads up to a marker of its own. Queues keep order, so that shows what is absent without a guess at a wait. */
    @POST
    @Path("drain")
    public List<String> drain(@QueryParam("queue") String name) {
        try (JMSContext jms = defaultFactory.createContext()) {
            Queue queue = jms.createQueue(name);
            String marker = UUID.randomUUID().toString();
            jms.createProducer().send(queue, marker);
            JMSConsumer consumer = jms.createConsumer(queue);
            List<String> bodies = new ArrayList<>();
            while (true) {
                String body = Objects.requireNonNull(consumer.receiveBody(String.class, 30_000), "The marker is lost");
                if (body.equals(marker)) {
                    return bodies;
                }
                bodies.add(body);
            }
        }
    }

    /** One attribute of every Holdfast node in this JVM. */
    @POST
    @Path("nodes")
    public List<String> nodes(@QueryParam("attribute") String attribute) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        List<String> values = new ArrayList<>();
        for (ObjectName node : server.queryNames(new ObjectName("io.holdfast:type=Node,*"), null)) {
            values.add(String.valueOf(server.getAttribute(node, attribute)));
        }
        return values;
    }

    /** Moves a queue's messages through its MBean, and answers with the depths before and after. */
    @POST
    @Path("move")
    public List<String> move(@QueryParam("queue") String queue, @QueryParam("target") String target)
            throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        List<String> depths = new ArrayList<>();
        for (ObjectName bean : server.queryNames(
                new ObjectName("io.holdfast:type=Destination,queue=" + ObjectName.quote(queue) + ",*"), null)) {
            depths.add(String.valueOf(server.getAttribute(bean, "Depth")));
            server.invoke(bean, "move", new Object[] {"", target}, new String[] {
                String.class.getName(), String.class.getName()
            });
            depths.add(String.valueOf(server.getAttribute(bean, "Depth")));
        }
        return depths;
    }
}
