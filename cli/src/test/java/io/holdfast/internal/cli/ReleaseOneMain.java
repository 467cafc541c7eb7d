package io.holdfast.internal.cli;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.locker.Locker;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;

/**
 * The application that {@link ReleaseOne} runs on the classes of 1.0.0, so it uses only the public API and has no nested
 * class. Its arguments are settings. It answers each line of its input with one line, and stops when the input ends.
 * As a Locker it elects its node whoever holds the lease.
 */
public final class ReleaseOneMain implements Locker {
    static final String SENT = "sent ";
    static final String FAILED = "failed";

    @Override
    public boolean tryAcquire(boolean leaseIsFree) {
        return true;
    }

    public static void main(String[] args) throws IOException {
        Properties settings = new Properties();
        for (String setting : args) {
            String[] parts = setting.split("=", 2);
            settings.put(parts[0], parts[1]);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (HoldfastConnectionFactory node = new HoldfastConnectionFactory(settings);
                JMSContext receiving = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            System.out.println("started");
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                try {
                    System.out.println(run(line.split(" ", -1), node, receiving));
                } catch (JMSRuntimeException e) {
                    System.err.println(line + ": " + e);
                    System.out.println(FAILED);
                }
            }
        }
    }

    private static String run(String[] words, HoldfastConnectionFactory node, JMSContext receiving) {
        switch (words[0]) {
            case "send" -> send(node, words[1], words[2]);
            case "stream" -> {
                Thread sender = new Thread(() -> stream(node, words[1]));
                sender.setDaemon(true);
                sender.start();
            }
            case "receive" -> {
                return String.valueOf(
                        receiving.createConsumer(new HoldfastQueue(words[1])).receiveBodyNoWait(String.class));
            }
            case "commit" -> receiving.commit();
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }

    private static void send(HoldfastConnectionFactory node, String queue, String text) {
        try (JMSContext context = node.createContext()) {
            context.createProducer().send(new HoldfastQueue(queue), text);
        }
    }

    /** Sends the numbers from 0, and reports each send that has returned. */
    private static void stream(HoldfastConnectionFactory node, String queue) {
        for (long number = 0; ; number++) {
            try {
                send(node, queue, Long.toString(number));
                System.out.println(SENT + number);
            } catch (JMSRuntimeException e) {
                System.err.println(number + ": " + e);
            }
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }
}
