package io.holdfast.benchmarks.peers;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.util.List;

/** A messaging provider that runs in this JVM. The consumers of {@link Workload#PIPE} connect through {@code consuming}. */
record Provider(
        ConnectionFactory factory,
        ConnectionFactory consuming,
        XAConnectionFactory xaFactory,
        List<AutoCloseable> parts) {
    void stop() throws Exception {
        for (AutoCloseable part : parts) {
            part.close();
        }
    }
}
