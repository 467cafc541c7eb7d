package io.holdfast.internal.message;

import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;

/** Sets a message's properties from a JSON object. */
public final class JsonProperties {
    /** The parser recurses at each bracket. */
    private static final int MAX_BRACKETS = 1000;

    private JsonProperties() {}

    /** A whole number becomes an int if it fits, and otherwise a long. Any other number becomes a double. */
    public static void set(Message message, String json) throws JMSException {
        for (Map.Entry<String, Object> property : parse(json).entrySet()) {
            Object value = property.getValue();
            if (value instanceof Map
                    || value instanceof List
                    || value instanceof BigInteger
                    || (value instanceof Double number && number.isInfinite())) {
                throw new MessageFormatException(
                        "Property '%s' must be a string, a boolean, or a number that fits a long or a double"
                                .formatted(property.getKey()));
            }
            if (value != null) {
                message.setObjectProperty(property.getKey(), value);
            }
        }
    }

    private static Map<String, Object> parse(String json) throws MessageFormatException {
        if (json.chars().filter(one -> one == '{' || one == '[').count() > MAX_BRACKETS) {
            throw new MessageFormatException("The properties have more than " + MAX_BRACKETS + " opening brackets");
        }
        try {
            return JsonParser.object().from(json);
        } catch (JsonParserException e) {
            throw new MessageFormatException("The properties are not a JSON object: " + e.getMessage());
        }
    }
}
