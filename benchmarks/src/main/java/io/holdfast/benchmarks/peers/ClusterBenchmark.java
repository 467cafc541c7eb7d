package io.holdfast.benchmarks.peers;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.holdfast.benchmarks.BacklogBenchmark;
import io.holdfast.benchmarks.Benchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.benchmarks.scaling.SendingNode;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.Jvm;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Measures consumers on nodes that are not the master. See docs/performance.md. */
public final class ClusterBenchmark implements Benchmark {
    private static final Queue QUEUE = new HoldfastQueue("work");
    private static final int SESSIONS = 8;
    private static final int WORK_MILLIS = 40;
    private static final int AT_ONCE = 500;
    private static final int CONSUMED_BEFORE_WEIGHING = 1000;
    private static final long TIMEOUT_MILLIS = 60_000;

    private enum Part {
        BEANS,
        LATENCY,
        SILENCE,
        REPLY,
        IDLE,
        NODES,
        HEAP
    }

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "database",
                "postgresql",
                "parts",
                "beans,latency,silence,reply,idle,nodes,heap",
                "warmUpSeconds",
                "10",
                "seconds",
                "10",
                "pauseMillis",
                "20",
                "silenceSeconds",
                "65",
                "receiveMillis",
                "0",
                "nodes",
                "3,10,30",
                "sendsPerNode",
                "10",
                "backlogs",
                "10000,100000");
    }

    @Override
    public void run(Options options) throws Exception {
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
        Product product = options.choices("database", Product.class).get(0);
        try (DatabaseServer server = product.start()) {
            if (product == Product.POSTGRESQL) {
                server.execute(server.createDatabase(), "ALTER SYSTEM SET max_connections = 400");
                server.stop();
                server.start();
            }
            for (Part part : options.choices("parts", Part.class)) {
                switch (part) {
                    case BEANS -> beans(server, options);
                    case LATENCY -> latency(server, options);
                    case SILENCE -> silence(server, options);
                    case REPLY -> reply(server, options);
                    case IDLE -> cost(server, 3, false, options);
                    case NODES -> {
                        for (int nodes : options.numbers("nodes")) {
                            cost(server, nodes, true, options);
                        }
                    }
                    case HEAP -> {
                        // The first run loads the classes.
                        heapMiB(server, CONSUMED_BEFORE_WEIGHING, options);
                        for (int backlog : options.numbers("backlogs")) {
                            print(
                                    "a consuming standby with a backlog of %,d: %.1f MiB of heap",
                                    backlog, heapMiB(server, backlog, options));
                        }
                    }
                }
            }
        }
    }

    private static Cluster start(List<Site> sites, Options options) {
        Cluster cluster = new Cluster(options.number("receiveMillis"));
        sites.forEach(site -> cluster.add(site, true));
        return cluster;
    }

    private static Cluster start(DatabaseServer server, int nodes, Options options) {
        return start(Collections.nCopies(nodes, Site.on(server)), options);
    }

    private static Meter.Reading measure(Meter meter, Options options) throws InterruptedException {
        return meter.measure(
                Duration.ofSeconds(options.number("warmUpSeconds")), Duration.ofSeconds(options.number("seconds")));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is no dependency of this project.
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    private static void beans(DatabaseServer server, Options options) throws Exception {
        for (boolean xa : new boolean[] {false, true}) {
            double one = beanRate(server, 1, xa, options);
            double three = beanRate(server, 3, xa, options);
            print(
                    "beans, %s: %.0f a second on one node, %.0f on three, %.2f times",
                    xa ? "XA" : "transacted", one, three, three / one);
        }
    }

    private static double beanRate(DatabaseServer server, int nodes, boolean xa, Options options) throws Exception {
        Cluster cluster = start(server, nodes, options);
        // More than the consumers can finish in the time.
        int seconds = options.number("warmUpSeconds") + options.number("seconds") + 1;
        fill(cluster, nodes * SESSIONS * seconds * 1000 / WORK_MILLIS);
        AtomicInteger workMillis = new AtomicInteger(WORK_MILLIS);
        Cluster.Work work = (message, session) -> Thread.sleep(workMillis.get());
        for (int i = 0; i < nodes * SESSIONS; i++) {
            if (xa) {
                cluster.consumeInTwoPhases(i % nodes, QUEUE, Narayana.start(), work);
            } else {
                cluster.consume(i % nodes, QUEUE, work);
            }
        }
        double rate = measure(cluster.meter(), options).perSecond();
        workMillis.set(0);
        cluster.finish();
        return rate;
    }

    private static void fill(Cluster cluster, int count) throws JMSException {
        Session session = cluster.session(0, Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(QUEUE);
        for (int sent = 1; sent <= count; sent++) {
            producer.send(cluster.tally().next(session));
            if (sent % AT_ONCE == 0 || sent == count) {
                session.commit();
            }
        }
    }

    /** Returns a step that sends from node 1 and waits until node 2 has received, which the meter times. */
    private static Meter.Step crossing(Cluster cluster, Meter meter) throws JMSException {
        Semaphore received = new Semaphore(0);
        cluster.consume(2, QUEUE, (message, session) -> {
            meter.done(Tally.madeAt(message));
            received.release();
        });
        Session session = cluster.session(1, Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(QUEUE);
        return () -> {
            producer.send(cluster.tally().next(session));
            if (!received.tryAcquire(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("A message never came");
            }
        };
    }

    /** The pauses are random, so that no step falls in with a node's polling. */
    private static Meter.Reading paced(Meter meter, Meter.Step step, Options options) throws Exception {
        meter.repeat(() -> {
            Thread.sleep(ThreadLocalRandom.current().nextInt(2 * options.number("pauseMillis") + 1));
            step.take();
        });
        Meter.Reading reading = measure(meter, options);
        meter.finish();
        return reading;
    }

    private static void printTimes(String what, Meter.Reading reading) {
        print(
                "%s: median %.1f ms, 99th percentile %.1f ms, at %.0f a second",
                what, reading.median() / 1e3, reading.p99() / 1e3, reading.perSecond());
    }

    private static void latency(DatabaseServer server, Options options) throws Exception {
        Cluster cluster = start(server, 3, options);
        Meter meter = new Meter();
        printTimes("send on one standby to receive on another", paced(meter, crossing(cluster, meter), options));
        cluster.finish();
    }

    /** Five clusters share one silence, and each then gives one reading. */
    private static void silence(DatabaseServer server, Options options) throws Exception {
        Map<Cluster, Meter.Step> crossings = new LinkedHashMap<>();
        Meter meter = new Meter();
        for (int i = 0; i < 5; i++) {
            Cluster cluster = start(server, 3, options);
            Meter.Step crossing = crossing(cluster, meter);
            crossings.put(cluster, crossing);
            for (int warmUp = 0; warmUp < 20; warmUp++) {
                crossing.take();
            }
        }
        Thread.sleep(options.number("silenceSeconds") * 1000L);
        List<Long> millis = new ArrayList<>();
        for (Meter.Step crossing : crossings.values()) {
            Thread.sleep(ThreadLocalRandom.current().nextInt(1000));
            meter.read();
            crossing.take();
            millis.add(meter.read().median() / 1000);
        }
        Collections.sort(millis);
        print("first message after %d s of silence: %s ms", options.number("silenceSeconds"), millis);
        for (Cluster cluster : crossings.keySet()) {
            cluster.finish();
        }
    }

    private static void reply(DatabaseServer server, Options options) throws Exception {
        Cluster cluster = start(server, 3, options);
        Tally tally = cluster.tally();
        cluster.consume(2, QUEUE, (request, session) -> {
            Message reply = tally.next(session);
            reply.setJMSCorrelationID(request.getJMSMessageID());
            try (MessageProducer producer = session.createProducer(request.getJMSReplyTo())) {
                producer.send(reply);
            }
        });
        Session session = cluster.session(1, Session.AUTO_ACKNOWLEDGE);
        Queue replies = session.createTemporaryQueue();
        MessageProducer producer = session.createProducer(QUEUE);
        MessageConsumer consumer = session.createConsumer(replies);
        Meter meter = new Meter();
        Meter.Step exchange = () -> {
            Message request = tally.next(session);
            request.setJMSReplyTo(replies);
            producer.send(request);
            Message reply = requireNonNull(consumer.receive(TIMEOUT_MILLIS), "A reply never came");
            meter.done(Tally.madeAt(request));
            tally.consumed(reply);
            if (!request.getJMSMessageID().equals(reply.getJMSCorrelationID())) {
                throw new IllegalStateException("The reply is to another request");
            }
        };
        printTimes("request and reply between two standbys", paced(meter, exchange, options));
        cluster.finish();
    }

    /** Each node has waiting consumers on a queue of its own, to which the node before it sends. */
    private static void cost(DatabaseServer server, int nodes, boolean alsoLoaded, Options options) throws Exception {
        Site site = Site.on(server);
        List<RequestCounter> counters = Stream.generate(() -> new RequestCounter(server, site))
                .limit(nodes)
                .toList();
        Cluster cluster = start(counters.stream().map(RequestCounter::site).toList(), options);
        List<Meter.Step> sends = new ArrayList<>();
        for (int node = 0; node < nodes; node++) {
            for (int i = 0; i < SESSIONS; i++) {
                cluster.consume(node, new HoldfastQueue("work" + node), (message, session) -> {});
            }
            Session session = cluster.session(node, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(new HoldfastQueue("work" + (node + 1) % nodes));
            sends.add(() -> producer.send(cluster.tally().next(session)));
        }
        for (Meter.Step send : sends) {
            send.take();
        }
        cluster.awaitAll();
        Thread.sleep(options.number("silenceSeconds") * 1000L);
        printCost(nodes + " nodes, idle", counters, options);
        if (alsoLoaded) {
            Meter senders = new Meter();
            long interval = TimeUnit.SECONDS.toNanos(1) / options.number("sendsPerNode");
            for (Meter.Step send : sends) {
                AtomicLong due = new AtomicLong(System.nanoTime());
                senders.repeat(() -> {
                    TimeUnit.NANOSECONDS.sleep(
                            due.addAndGet(ThreadLocalRandom.current().nextLong(2 * interval)) - System.nanoTime());
                    send.take();
                });
            }
            Thread.sleep(options.number("warmUpSeconds") * 1000L);
            cluster.meter().read();
            printCost(nodes + " nodes, loaded", counters, options);
            printTimes(nodes + " nodes, send to commit", cluster.meter().read());
            senders.finish();
        }
        cluster.finish();
        counters.forEach(RequestCounter::close);
    }

    private static void printCost(String what, List<RequestCounter> counters, Options options)
            throws JMException, InterruptedException {
        long batches = batches();
        long statements = counters.get(0).statements();
        long[] before = counters.stream().mapToLong(RequestCounter::requests).toArray();
        long start = System.nanoTime();
        Thread.sleep(options.number("seconds") * 1000L);
        double seconds = (System.nanoTime() - start) / 1e9;
        double[] requests = IntStream.range(0, counters.size())
                .mapToDouble(node -> (counters.get(node).requests() - before[node]) / seconds)
                .toArray();
        DoubleSummaryStatistics standbys = Arrays.stream(requests).skip(1).summaryStatistics();
        print(
                "%s, a second: the master %.1f requests, %.1f statements, %.1f batches; a standby %.1f requests, at most %.1f",
                what,
                requests[0],
                (counters.get(0).statements() - statements) / seconds,
                (batches() - batches) / seconds,
                standbys.getAverage(),
                standbys.getMax());
    }

    private static long batches() throws JMException {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        long batches = 0;
        for (ObjectName store : beans.queryNames(new ObjectName("io.holdfast:type=Store,*"), null)) {
            batches += (Long) beans.getAttribute(store, "Batches");
        }
        return batches;
    }

    /** The master is another process, so that the heap is the standby's alone. */
    private static double heapMiB(DatabaseServer server, int backlog, Options options) throws Exception {
        Site site = Site.on(server);
        Cluster cluster = new Cluster(options.number("receiveMillis"));
        List<String> settings = site.holdfastSettings("master").entrySet().stream()
                .map(Object::toString)
                .toList();
        Process master = new ProcessBuilder(Jvm.command(SendingNode.class.getName(), settings))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            long before = BacklogBenchmark.liveHeap();
            cluster.add(site, false);
            fill(cluster, backlog + CONSUMED_BEFORE_WEIGHING);
            // The consumers stop with a message in hand, and whatever they have prefetched.
            Semaphore allowed = new Semaphore(CONSUMED_BEFORE_WEIGHING);
            for (int i = 0; i < SESSIONS; i++) {
                cluster.consume(0, QUEUE, (message, session) -> allowed.acquire());
            }
            await().pollInSameThread().atMost(Duration.ofMillis(TIMEOUT_MILLIS)).until(allowed::hasQueuedThreads);
            long heap = BacklogBenchmark.liveHeap() - before;
            allowed.release(Integer.MAX_VALUE);
            cluster.finish();
            return heap / 1048576.0;
        } finally {
            master.destroyForcibly().waitFor();
        }
    }
}
