package io.holdfast.benchmarks.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;

/** A proxy that counts what one node asks of PostgreSQL. */
final class RequestCounter implements AutoCloseable {
    /** The protocol's Execute message, which the driver sends for each statement, BEGIN and COMMIT too. */
    private static final Pattern EXECUTE = Pattern.compile("E\\x00\\x00\\x00\\x09\\x00");

    private final FaultProxy proxy;
    private final Site site;
    private final LongAdder statements = new LongAdder();

    RequestCounter(DatabaseServer server, Site direct) {
        proxy = FaultProxy.to(server.port());
        site = direct.through(server.port(), proxy);
        proxy.delayRequests(
                packet -> {
                    statements.add(EXECUTE.matcher(new String(packet, ISO_8859_1))
                            .results()
                            .count());
                    return false;
                },
                Duration.ZERO);
    }

    Site site() {
        return site;
    }

    long requests() {
        return proxy.roundTrips();
    }

    long statements() {
        return statements.sum();
    }

    @Override
    public void close() {
        proxy.close();
    }
}
