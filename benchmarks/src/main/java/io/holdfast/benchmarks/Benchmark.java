package io.holdfast.benchmarks;

import io.holdfast.testkit.DatabaseServer;
import java.util.Map;

/** Prints its figures, and throws if a message went astray. */
public interface Benchmark {
    /** Every option that it takes. */
    Map<String, String> defaults();

    void run(Product product, DatabaseServer server, Options options) throws Exception;
}
