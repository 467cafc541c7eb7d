package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.wildfly.dropin.OnWork;
import io.holdfast.wildfly.dropin.Recorder;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two servers on one PostgreSQL are suspended and restarted in turn, while a third node sends. */
@FullSuite
class RollingRestartIT {
    private static final Pattern DELIVERY = Pattern.compile("(\\d\\d:\\d\\d:\\d\\d),(\\d+) .*OnWork got (\\d+)");
    private static final int PAUSE_BETWEEN_SENDS_MILLIS = 5;

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @AutoClose
    private Standalone first;

    @AutoClose
    private Standalone second;

    private final StringBuilder endedRuns = new StringBuilder();

    @Test
    void eachMessageIsDeliveredOnce() throws Exception {
        String url = postgres.createDatabase();
        first = start("first", url);
        second = start("second", url);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> sent = CompletableFuture.supplyAsync(() -> sendUntil(done, url));
        try {
            for (Standalone server : List.of(first, second)) {
                server.awaitOutput("OnWork got");
                server.management.execute("", "suspend", Map.of("suspend-timeout", "60"));
                server.close();
                endedRuns.append(server.output());
                server.start();
                server.awaitOutput("OnWork got");
            }
        } finally {
            done.set(true);
        }

        List<Integer> all = IntStream.range(0, sent.get()).boxed().toList();
        Deadlines.until(() -> assertThat(deliveries()).hasSizeGreaterThanOrEqualTo(all.size()));
        assertThat(deliveries().stream()
                        .map(line -> Integer.valueOf(line.group(3)))
                        .sorted())
                .isEqualTo(all);
        long[] times = deliveries().stream()
                .mapToLong(line ->
                        LocalTime.parse(line.group(1) + "." + line.group(2)).toNanoOfDay() / 1_000_000)
                .sorted()
                .toArray();
        System.out.printf(
                "%s messages; the longest pause in consumption took %s ms%n",
                all.size(),
                IntStream.range(1, times.length)
                        .mapToLong(i -> times[i] - times[i - 1])
                        .max()
                        .orElseThrow());
    }

    private List<MatchResult> deliveries() throws IOException {
        return DELIVERY.matcher(endedRuns + first.output() + second.output())
                .results()
                .toList();
    }

    private Standalone start(String name, String url) throws Exception {
        Standalone server = new Standalone("rolling-" + name, "standalone.xml");
        server.run(Build.installer());
        Scripts.addDriver(server.installation, "org.postgresql", "org.postgresql.Driver");
        server.configure("""
                %s/config-properties=storeUrl:add(value="%s")
                %1$s/config-properties=storeUser:add(value=%s)
                %1$s/config-properties=storePassword:add(value=%s)
                /subsystem=transactions:write-attribute(name=node-identifier, value=%s)""".formatted(Management.ADAPTER, url, postgres.user(), postgres.password(), name));
        server.deployAtBoot(Archives.only("work.war", Recorder.class, OnWork.class));
        server.start();
        return server;
    }

    private int sendUntil(AtomicBoolean done, String url) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "storeUrl",
                url,
                "storeUser",
                postgres.user(),
                "storePassword",
                postgres.password(),
                "canBeMaster",
                "false"));
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext()) {
            int sent = 0;
            while (!done.get()) {
                context.createProducer().send(context.createQueue("work"), Integer.toString(sent++));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_BETWEEN_SENDS_MILLIS));
            }
            return sent;
        }
    }
}
