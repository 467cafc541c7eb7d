package io.holdfast.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Real segments are many times the reader's window. */
class SegmentReaderTest {
    private static final int WINDOW = 16;

    private static SegmentReader readerOf(byte[] bytes) {
        return new SegmentReader(
                (into, offset) -> into.put(bytes, (int) offset, into.remaining()), 1, bytes.length, WINDOW);
    }

    @Test
    void findsTheEndOfZerosInAnyWindow() throws IOException {
        for (int place = 0; place < 5 * WINDOW; place++) {
            byte[] bytes = new byte[5 * WINDOW];
            bytes[place] = 1;
            SegmentReader reader = readerOf(bytes);

            assertThat(reader.skipZeros(0)).isEqualTo(place);
            assertThat(reader.skipZeros(place + 1)).isEqualTo(bytes.length);
        }
    }

    @Test
    void readsAnyRangeAfterAnyOther() throws IOException {
        byte[] bytes = Samples.randomBytes(10 * WINDOW).array();
        SegmentReader reader = readerOf(bytes);
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            int count = 1 + random.nextInt(2 * WINDOW);
            int offset = random.nextInt(bytes.length - count + 1);

            assertThat(reader.bytes(offset, count)).isEqualTo(ByteBuffer.wrap(bytes, offset, count));
        }
    }
}
