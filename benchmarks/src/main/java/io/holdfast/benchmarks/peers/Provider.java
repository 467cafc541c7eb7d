package io.holdfast.benchmarks.peers;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.util.List;

/** A messaging provider that runs in this JVM. */
record Provider(ConnectionFactory factory, XAConnectionFactory xaFactory, List<AutoCloseable> parts) {
    void stop() throws Exception {
        for (AutoCloseable part : parts) {
            part.close();
        }
    }
}
