package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets transactions run one at a time. It is fair, so that a busy writer cannot keep the lease from being renewed. */
final class FairLock {
    private final Lock lock = new ReentrantLock(true);

    <T> T take(Duration timeout, Supplier<T> work) {
        try {
            if (!lock.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw StoreException.unavailable("An earlier transaction has not ended within callTimeoutMillis");
            }
        } catch (InterruptedException e) {
            throw StoreException.interrupted(e);
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
