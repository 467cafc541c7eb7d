package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Numbers the bodies that a benchmark sends, and checks that each is consumed once. */
final class Numbers {
    private static final int BODY_BYTES = 1024;

    private final Random random = new Random(1);
    private final BitSet consumed = new BitSet();
    private int made;

    synchronized byte[] nextBody() {
        byte[] body = new byte[BODY_BYTES];
        random.nextBytes(body);
        return ByteBuffer.wrap(body).putInt(made++).array();
    }

    void consumed(byte @Nullable [] body) {
        consumed(body, 0, 1);
    }

    /** For one of that many copies, as a topic's subscriptions get them. */
    synchronized void consumed(byte @Nullable [] body, int copy, int copies) {
        int number =
                ByteBuffer.wrap(requireNonNull(body, "A message is missing")).getInt();
        if (number < 0 || number >= made || consumed.get(number * copies + copy)) {
            throw new IllegalStateException("Message " + number + " came twice, or was never sent");
        }
        consumed.set(number * copies + copy);
    }

    /** Fails unless what has been consumed is just the first messages that were sent. */
    synchronized void expectNoGap() {
        if (consumed.nextClearBit(0) != consumed.length()) {
            throw new IllegalStateException("Message " + consumed.nextClearBit(0) + " never came");
        }
    }
}
