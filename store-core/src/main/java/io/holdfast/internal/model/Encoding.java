package io.holdfast.internal.model;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The fields of which the small stored formats are made: big-endian numbers, and text with its length in front. */
public final class Encoding {
    /** Writes the fields of one record. */
    public interface Fields {
        void writeTo(DataOutputStream out) throws IOException;
    }

    private Encoding() {}

    public static byte[] of(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            fields.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static void writeText(DataOutputStream out, String text) throws IOException {
        writeBytes(out, Bytes.utf8(text));
    }

    public static void writeBytes(DataOutputStream out, Bytes bytes) throws IOException {
        out.writeInt(bytes.length());
        out.write(bytes.array());
    }

    /** Throws {@link BufferUnderflowException} if the bytes end too early. */
    public static String readText(ByteBuffer in) {
        return new String(readBytes(in).array(), StandardCharsets.UTF_8);
    }

    public static Bytes readBytes(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return Bytes.wrap(bytes);
    }

    /** Reads a count, and then that many items. */
    public static <T> List<T> readList(ByteBuffer in, Function<ByteBuffer, T> item) {
        List<T> items = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            items.add(item.apply(in));
        }
        return items;
    }
}
