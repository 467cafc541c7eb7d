package io.holdfast.benchmarks.scaling;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** A node process. It answers each line that it reads with a number, and ends when its input does. */
public final class SendingNode {
    static final String LEASES = "leases";
    static final String SEND = "send";
    static final String COMMITS = "commits";
    static final String FINISH = "finish";
    static final String IDS = "ids";

    private static final byte[] BODY = new byte[1024];

    private final HoldfastConnectionFactory factory;
    private final LongAdder commits = new LongAdder();
    private final LongAdder ids = new LongAdder();
    private final List<Thread> producers = new ArrayList<>();
    private volatile boolean finishing;

    private SendingNode(HoldfastConnectionFactory factory) {
        this.factory = factory;
    }

    /** The arguments are its settings as {@code key=value}. */
    public static void main(String[] arguments) throws IOException, JMException, InterruptedException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            System.getLogger("load").log(System.Logger.Level.ERROR, "A producer has failed", failure);
            Runtime.getRuntime().halt(1);
        });
        Properties settings = new Properties();
        Stream.of(arguments).map(pair -> pair.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings)) {
            SendingNode node = new SendingNode(factory);
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                answers.println(node.obey(line.split(" ", -1)));
            }
        }
    }

    private long obey(String[] words) throws JMException, InterruptedException {
        switch (words[0]) {
            case LEASES -> {
                return mastered().size();
            }
            case IDS -> {
                return ids.sum();
            }
            case SEND ->
                startProducers(Sending.valueOf(words[1]), Integer.parseInt(words[2]), Integer.parseInt(words[3]));
            case FINISH -> {
                finishing = true;
                for (Thread producer : producers) {
                    producer.join();
                }
            }
            default -> {}
        }
        return commits.sum();
    }

    private static List<Integer> mastered() throws JMException {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        List<Integer> stores = new ArrayList<>();
        for (ObjectName bean : beans.queryNames(new ObjectName("io.holdfast:type=Node,*"), null)) {
            if (beans.getAttribute(bean, "Role").equals("MASTER")) {
                stores.add(Integer.parseInt(bean.getKeyProperty("storeName").substring(1)));
            }
        }
        return stores;
    }

    private void startProducers(Sending sending, int stores, int perStore) throws JMException {
        for (int store : mastered()) {
            for (int i = 0; i < perStore; i++) {
                Thread producer = new Thread(() -> produce(sending.queuesFrom(store, stores)));
                producer.setDaemon(true);
                producers.add(producer);
                producer.start();
            }
        }
    }

    private void produce(List<Queue> queues) {
        boolean transacted = queues.size() > 1;
        try (JMSContext context =
                factory.createContext(transacted ? JMSContext.SESSION_TRANSACTED : JMSContext.AUTO_ACKNOWLEDGE)) {
            JMSProducer producer = context.createProducer();
            while (!finishing) {
                for (Queue queue : queues) {
                    ids.add(hashOf(send(context, producer, queue)));
                }
                if (transacted) {
                    context.commit();
                }
                commits.increment();
            }
        }
    }

    /** Returns the message's id. */
    private static String send(JMSContext context, JMSProducer producer, Queue queue) {
        try {
            BytesMessage message = context.createBytesMessage();
            message.writeBytes(BODY);
            producer.send(queue, message);
            return message.getJMSMessageID();
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The sum of these stands for a set of ids. */
    static long hashOf(String messageId) {
        return UUID.nameUUIDFromBytes(messageId.getBytes(UTF_8)).getLeastSignificantBits();
    }
}
