package io.holdfast.sample.orders;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.atomic.LongAdder;

/** Counts the orders that this server's {@link Warehouse} has handled since it started, committed or not. */
@ApplicationScoped
public class Deliveries {
    private final LongAdder count = new LongAdder();

    public void add() {
        count.increment();
    }

    public long count() {
        return count.sum();
    }
}
