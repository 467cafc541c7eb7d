package io.holdfast.wildfly;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Places orders without end, one customer at each server, and keeps count of the answers. */
final class Customers implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final AtomicLong confirmed = new AtomicLong();
    private final AtomicLong unconfirmed = new AtomicLong();
    private final List<Sample> shops;
    private List<Thread> threads = List.of();
    private volatile boolean leaving;

    Customers(List<Sample> shops) {
        this.shops = shops;
    }

    /** May be called again after {@link #close}. */
    void start() {
        leaving = false;
        threads = shops.stream()
                .map(shop -> new Thread(() -> orderFrom(shop), "customer"))
                .toList();
        threads.forEach(Thread::start);
    }

    long confirmed() {
        return confirmed.get();
    }

    /** Orders that got an error or no answer, and so may or may not have been placed. */
    long unconfirmed() {
        return unconfirmed.get();
    }

    private void orderFrom(Sample shop) {
        try {
            for (int i = 0; !leaving; i++) {
                try {
                    shop.placeNumber(i);
                    confirmed.incrementAndGet();
                } catch (ConnectException serverIsGone) {
                    return;
                } catch (IOException e) {
                    unconfirmed.incrementAndGet();
                }
                Thread.sleep(PAUSE.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns once the last order has been answered. */
    @Override
    public void close() {
        leaving = true;
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
