package io.holdfast.internal.message;

import static io.holdfast.internal.message.Fixtures.MESSAGES;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * An input is one byte that gives the length of the headers' content, that content, and the body's content. Both are
 * sealed here, since a fuzzer would never get past the checksums. CONTRIBUTING.md has the command.
 */
class DecoderFuzzIT {
    static List<byte[]> seeds() throws JMSException {
        List<byte[]> seeds = new ArrayList<>();
        for (Message sample : Fixtures.samples()) {
            EncodedMessage encoded = MESSAGES.encode(sample);
            int headers = Frame.contentLength(encoded.headers());
            int body = Frame.contentLength(encoded.body());
            seeds.add(ByteBuffer.allocate(1 + headers + body)
                    .put((byte) headers)
                    .put(encoded.headers(), Frame.CONTENT_OFFSET, headers)
                    .put(encoded.body(), Frame.CONTENT_OFFSET, body)
                    .array());
        }
        return seeds;
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "2m")
    void bytesAreRefusedOrGiveAMessageThatCanBeReadAndForwarded(byte[] input) throws JMSException {
        int start = Math.min(1, input.length);
        int split = start == 0 ? 0 : Math.min(input.length, start + Byte.toUnsignedInt(input[0]));
        Message message;
        try {
            message = MESSAGES.decode(sealed(input, start, split), sealed(input, split, input.length));
        } catch (MessageFormatException e) {
            assertThat(e.getMessage()).startsWith("Cannot read the message's damaged");
            return;
        }
        EncodedMessage forwarded = MESSAGES.encode(message);
        EncodedMessage again = MESSAGES.encode(MESSAGES.decode(forwarded.headers(), forwarded.body()));
        assertThat(again.headers()).isEqualTo(forwarded.headers());
        assertThat(again.body()).isEqualTo(forwarded.body());

        for (String name : names(message.getPropertyNames())) {
            assertThat(message.getStringProperty(name) == null).isEqualTo(message.getObjectProperty(name) == null);
        }
        try {
            readBody(message);
        } catch (MessageFormatException | MessageEOFException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    /** A bytes or stream body is read until it throws. */
    private static void readBody(Message message) throws JMSException {
        if (message instanceof BytesMessage bytes) {
            while (true) {
                bytes.readUTF();
            }
        } else if (message instanceof StreamMessage stream) {
            while (true) {
                stream.readObject();
            }
        } else if (message instanceof MapMessage map) {
            for (String name : names(map.getMapNames())) {
                assertThat(map.itemExists(name)).isTrue();
                map.getObject(name);
            }
        }
        message.getBody(Object.class);
    }

    private static List<String> names(Enumeration<?> names) {
        return Collections.list(names).stream().map(String.class::cast).toList();
    }

    private static byte[] sealed(byte[] input, int from, int to) {
        var frame = new FrameWriter(to - from);
        frame.write(input, from, to - from);
        return frame.toFrame();
    }
}
