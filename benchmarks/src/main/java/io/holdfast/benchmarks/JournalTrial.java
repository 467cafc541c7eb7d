package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import com.sun.management.UnixOperatingSystemMXBean;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;

/** One process of the {@link JournalBenchmark}. It prints one line, and leaves its node running to be killed. */
final class JournalTrial {
    private static final Queue QUEUE = new HoldfastQueue("backlog");
    private static final int BODY_BYTES = 1024;
    private static final int AT_ONCE = 500;
    private static final double MIB = 1 << 20;
    private static final long SEGMENT_BYTES = 32 << 20;

    private final Path folder;
    private final int size;
    private final JMSContext context;
    private final Random random = new Random(1);

    private JournalTrial(Path folder, int size) {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", "journal:" + folder, "callTimeoutMillis", "600000"));
        this.folder = folder;
        this.size = size;
        this.context = new HoldfastConnectionFactory(settings).createContext(JMSContext.SESSION_TRANSACTED);
    }

    public static void main(String[] arguments) throws Exception {
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
        JournalTrial trial = new JournalTrial(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
        System.out.println(
                switch (arguments[0]) {
                    case "FILL" -> trial.fill();
                    case "RESTART" -> trial.restart();
                    case "DRAIN" -> trial.drain();
                    case "SPREAD" -> trial.spread();
                    default -> trial.pin();
                });
        System.exit(System.in.read());
    }

    private void send(Queue queue, int first, int count) {
        byte[] body = new byte[BODY_BYTES];
        for (int number = first; number < first + count; number++) {
            random.nextBytes(body);
            ByteBuffer.wrap(body).putInt(number);
            context.createProducer().send(queue, body);
            if (number % AT_ONCE == AT_ONCE - 1) {
                context.commit();
            }
        }
    }

    private void receive(Queue queue, int first, int count) {
        try (JMSConsumer consumer = context.createConsumer(queue)) {
            for (int number = first; number < first + count; number++) {
                byte[] body = consumer.receiveBodyNoWait(byte[].class);
                if (body == null || ByteBuffer.wrap(body).getInt() != number) {
                    throw new IllegalStateException("Message " + number + " of " + queue + " is not in its place");
                }
                if (number % AT_ONCE == AT_ONCE - 1) {
                    context.commit();
                }
            }
        }
    }

    private String fill() throws IOException {
        long start = System.nanoTime();
        send(QUEUE, 0, size);
        context.commit();
        return String.format(
                Locale.ROOT,
                "Sent %,d messages in %.0f s: %.0f MiB, of which the index is %.0f",
                size,
                secondsSince(start),
                bytesOnDisk() / MIB,
                Files.size(folder.resolve("index")) / MIB);
    }

    /** It goes on to write for a while, so that the next start has a log to replay too. */
    private String restart() {
        try (JMSConsumer consumer = context.createConsumer(QUEUE)) {
            requireNonNull(consumer.receiveNoWait());
        }
        double seconds = (System.currentTimeMillis()
                        - ManagementFactory.getRuntimeMXBean().getStartTime())
                / 1e3;
        context.rollback();
        send(
                new HoldfastQueue("other"),
                0,
                15_000 + (int) (ProcessHandle.current().pid() % 30) * AT_ONCE);
        return String.format(Locale.ROOT, "First message %.2f s after the JVM's start", seconds);
    }

    private String drain() throws Exception {
        long start = System.nanoTime();
        receive(QUEUE, 0, size);
        double seconds = secondsSince(start);
        try (JMSConsumer consumer = context.createConsumer(new HoldfastQueue("other"))) {
            int expected = 0;
            for (byte[] body; (body = consumer.receiveBodyNoWait(byte[].class)) != null; ) {
                // Each restart has sent a series that begins at 0.
                int number = ByteBuffer.wrap(body).getInt();
                if (number != 0 && number != expected) {
                    throw new IllegalStateException("Message " + expected + " of the other queue is not in its place");
                }
                expected = number + 1;
                if (expected % AT_ONCE == 0) {
                    context.commit();
                }
            }
        }
        context.commit();
        return String.format(Locale.ROOT, "Received all %,d in order in %.0f s; %s", size, seconds, awaitCompaction());
    }

    private String spread() {
        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long before = system.getOpenFileDescriptorCount();
        long most = before;
        long start = System.nanoTime();
        for (int step = 0; step < 2 * size; step++) {
            Queue queue = new HoldfastQueue("queue." + step % size);
            if (step < size) {
                send(queue, 0, 10);
            } else {
                receive(queue, 0, 10);
            }
            context.commit();
            most = Math.max(most, system.getOpenFileDescriptorCount());
        }
        return String.format(
                Locale.ROOT,
                "Ten messages through each of %,d queues in %.0f s, with at most %d more open files than on the empty journal",
                size,
                secondsSince(start),
                most - before);
    }

    private String pin() throws Exception {
        Queue pinning = new HoldfastQueue("pinning");
        int passing = (int) (SEGMENT_BYTES / BODY_BYTES / 2);
        int pinned = 0;
        for (; bytesOnDisk() < (size + 1) * SEGMENT_BYTES; pinned++) {
            send(pinning, pinned, 1);
            send(QUEUE, pinned * passing, passing);
        }
        context.commit();
        long before = bytesOnDisk();

        receive(QUEUE, 0, pinned * passing);
        context.commit();
        String left = awaitCompaction();
        receive(pinning, 0, pinned);
        return String.format(
                Locale.ROOT, "%d unconsumed messages spread over %.0f MiB; %s", pinned, before / MIB, left);
    }

    /** Waits until the folder has not changed in size for three checkpoints. */
    private String awaitCompaction() throws IOException, InterruptedException {
        long start = System.nanoTime();
        long changedAt = start;
        long bytes = bytesOnDisk();
        while (secondsSince(changedAt) < 15) {
            Thread.sleep(100);
            if (bytes != bytesOnDisk()) {
                bytes = bytesOnDisk();
                changedAt = System.nanoTime();
            }
        }
        return String.format(
                Locale.ROOT,
                "%.0f s later the folder holds %.1f MiB, or %.2f segments' worth",
                (changedAt - start) / 1e9,
                bytes / MIB,
                (double) bytes / SEGMENT_BYTES);
    }

    private long bytesOnDisk() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
