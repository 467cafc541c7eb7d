package io.holdfast.internal.message;

import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which values a message may hold, and the conversion table in the Javadoc of {@code Message}, {@code MapMessage} and
 * {@code StreamMessage}. There, reading null as a primitive fails as the primitive's {@code valueOf(null)} does.
 */
public final class Values {
    private Values() {}

    static boolean fitsProperty(@Nullable Object value) {
        return value == null
                || value instanceof String
                || value instanceof Boolean
                || value instanceof Integer
                || value instanceof Long
                || value instanceof Double
                || value instanceof Float
                || value instanceof Short
                || value instanceof Byte;
    }

    public static boolean fitsBody(Object value) {
        return fitsProperty(value) || value instanceof Character || value instanceof byte[];
    }

    /** Refuses a value that a map or stream body cannot hold. */
    static void checkFitsBody(@Nullable Object value) throws MessageFormatException {
        if (value != null && !fitsBody(value)) {
            throw unfitForBody(value);
        }
    }

    static MessageFormatException unfitForBody(Object value) {
        return new MessageFormatException("This body cannot hold a %s; use a boxed primitive, a String or a byte[]"
                .formatted(value.getClass().getTypeName()));
    }

    static @Nullable Object copy(@Nullable Object value) {
        return value instanceof byte[] bytes ? bytes.clone() : value;
    }

    static byte[] slice(byte[] bytes, int offset, int length) {
        // Arrays.copyOfRange alone would pad a range that runs past the end.
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return Arrays.copyOfRange(bytes, offset, offset + length);
    }

    static boolean asBoolean(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Boolean flag) {
            return flag;
        }
        return value != null && Boolean.parseBoolean(text(value, "boolean"));
    }

    static byte asByte(@Nullable Object value) throws MessageFormatException {
        return value instanceof Byte number ? number : Byte.parseByte(integerText(value, "byte"));
    }

    static short asShort(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Short || value instanceof Byte) {
            return ((Number) value).shortValue();
        }
        return Short.parseShort(integerText(value, "short"));
    }

    static int asInt(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).intValue();
        }
        return Integer.parseInt(integerText(value, "int"));
    }

    static long asLong(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        return Long.parseLong(integerText(value, "long"));
    }

    static float asFloat(@Nullable Object value) throws MessageFormatException {
        return value instanceof Float number ? number : Float.parseFloat(text(value, "float"));
    }

    static double asDouble(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        }
        return Double.parseDouble(text(value, "double"));
    }

    static char asChar(@Nullable Object value) throws MessageFormatException {
        if (value instanceof Character character) {
            return character;
        }
        throw unconvertible(present(value, "char"), "char");
    }

    static @Nullable String asString(@Nullable Object value) throws MessageFormatException {
        if (value instanceof byte[]) {
            throw unconvertible(value, "String");
        }
        return value == null ? null : value.toString();
    }

    /** Returns the array itself, not a copy. */
    static byte @Nullable [] asBytes(@Nullable Object value) throws MessageFormatException {
        if (value == null || value instanceof byte[]) {
            return (byte[]) value;
        }
        throw unconvertible(value, "byte[]");
    }

    private static String integerText(@Nullable Object value, String target) throws MessageFormatException {
        if (value == null) {
            throw new NumberFormatException("A missing or null value cannot be read as " + target);
        }
        return text(value, target);
    }

    private static String text(@Nullable Object value, String target) throws MessageFormatException {
        if (value instanceof String text) {
            return text;
        }
        throw unconvertible(present(value, target), target);
    }

    private static Object present(@Nullable Object value, String target) {
        if (value == null) {
            throw new NullPointerException("A missing or null value cannot be read as " + target);
        }
        return value;
    }

    private static MessageFormatException unconvertible(Object value, String target) {
        return new MessageFormatException("A value of type %s cannot be read as %s"
                .formatted(value.getClass().getSimpleName(), target));
    }
}
