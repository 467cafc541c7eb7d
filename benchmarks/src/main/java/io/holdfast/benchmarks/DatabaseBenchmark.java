package io.holdfast.benchmarks;

import io.holdfast.testkit.DatabaseServer;

/** Runs once on each of the servers that the option {@code databases} names. */
public interface DatabaseBenchmark extends Benchmark {
    void run(Product product, DatabaseServer server, Options options) throws Exception;

    @Override
    default void run(Options options) throws Exception {
        for (Product product : options.products()) {
            try (DatabaseServer server = product.start()) {
                System.out.println("-- " + product);
                run(product, server, options);
            }
        }
    }
}
