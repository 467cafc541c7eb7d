package io.holdfast.internal.work;

import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Ids that sort, as text, in the order in which they were made. Neighbours in a queue then share the pages of an index on
 * these ids, so a backlog that outgrows the database's cache does not cost a read for each message.
 */
public final class OrderedIds implements Supplier<String> {
    private final String prefix;
    private final AtomicLong count = new AtomicLong();

    /** @param uniquePrefix a text that starts no other id */
    public OrderedIds(String uniquePrefix) {
        this.prefix = uniquePrefix + "-";
    }

    @Override
    public String get() {
        return prefix + HexFormat.of().toHexDigits(count.incrementAndGet());
    }
}
