package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Utf8Text;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make the message for {@code send}. */
final class MessageOptions {
    private static final Pattern PROPERTY = Pattern.compile("(?s)([^:=]+)(?::(\\w+))?=(.*)");
    private static final String TYPES = "boolean, byte, short, int, long, float, double or string";

    @Option(names = "--text", paramLabel = "TEXT", description = "The body.")
    private @Nullable String text;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "Holds the body, as UTF-8 text. With -, standard input does.")
    private @Nullable String file;

    @Option(names = "--bytes", description = "Sends a bytes message, with the body exactly as it is.")
    private boolean bytes;

    @Option(
            names = "--property",
            paramLabel = "NAME[:TYPE]=VALUE",
            description = "A property, such as region=EU or amount:int=5. It can be repeated.")
    private List<String> properties = new ArrayList<>();

    @Option(names = "--correlation-id", paramLabel = "ID", description = "JMSCorrelationID.")
    private @Nullable String correlationId;

    @Option(names = "--type", paramLabel = "TYPE", description = "JMSType.")
    private @Nullable String type;

    @Option(names = "--reply-to", paramLabel = "QUEUE", description = "JMSReplyTo.")
    private @Nullable String replyTo;

    @Option(names = "--priority", paramLabel = "N", description = "From 0 to 9. The default is 4.")
    private int priority = Message.DEFAULT_PRIORITY;

    @Option(names = "--delay", paramLabel = "MILLIS", description = "Delivers no sooner than this.")
    private long delay;

    @Option(names = "--time-to-live", paramLabel = "MILLIS", description = "Lets the message expire after this.")
    private long timeToLive;

    /** Makes the message, and sets its producer up. */
    interface Maker {
        Message make(Session session, MessageProducer producer) throws JMSException;
    }

    /** Reads and checks all that it can before a node starts. */
    Maker read(InputStream standardInput, long maxBytes) {
        if ((text == null) == (file == null)) {
            throw Refusal.wrong("Give the body with either --text or --file.");
        }
        if (priority < 0 || priority > Envelope.MAX_PRIORITY || delay < 0 || timeToLive < 0) {
            throw Refusal.wrong("--priority must be from 0 to 9, and --delay and --time-to-live must not be negative.");
        }
        Map<String, Object> values = propertyValues();
        byte[] content = file == null
                ? requireNonNull(text).getBytes(StandardCharsets.UTF_8)
                : contentOf(file, standardInput, maxBytes);
        String body = bytes ? "" : requireNonNullElseGet(text, () -> textOf(content));
        return (session, producer) -> {
            producer.setPriority(priority);
            producer.setDeliveryDelay(delay);
            producer.setTimeToLive(timeToLive);
            Message message = bytes ? bytesMessage(session, content) : session.createTextMessage(body);
            message.setJMSCorrelationID(correlationId);
            message.setJMSType(type);
            message.setJMSReplyTo(replyTo == null ? null : session.createQueue(replyTo));
            for (Map.Entry<String, Object> property : values.entrySet()) {
                try {
                    message.setObjectProperty(property.getKey(), property.getValue());
                } catch (JMSException | IllegalArgumentException e) {
                    throw Refusal.wrong(String.valueOf(e.getMessage()));
                }
            }
            return message;
        };
    }

    private static Message bytesMessage(Session session, byte[] content) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(content);
        return message;
    }

    private static String textOf(byte[] content) {
        try {
            return Utf8Text.of(content, "The body");
        } catch (SettingException e) {
            throw Refusal.wrong(e.getMessage() + " Or add --bytes to send it as it is.");
        }
    }

    private static byte[] contentOf(String file, InputStream standardInput, long maxBytes) {
        try (InputStream in = file.equals("-") ? standardInput : Files.newInputStream(Path.of(file))) {
            byte[] content = in.readNBytes((int) Math.min(maxBytes + 1, Integer.MAX_VALUE));
            if (content.length > maxBytes) {
                throw Refusal.wrong(
                        "The body is over the limit of maxMessageBytes, which is %s bytes.".formatted(maxBytes));
            }
            return content;
        } catch (NoSuchFileException e) {
            throw Refusal.wrong("The file %s does not exist.".formatted(file));
        } catch (IOException | InvalidPathException e) {
            throw Refusal.wrong("The file %s cannot be read: %s".formatted(file, e));
        }
    }

    private Map<String, Object> propertyValues() {
        Map<String, Object> values = new LinkedHashMap<>();
        for (String given : properties) {
            Matcher parts = PROPERTY.matcher(given);
            if (!parts.matches()) {
                throw Refusal.wrong("--property '%s' must be NAME=VALUE or NAME:TYPE=VALUE.".formatted(given));
            }
            try {
                if (values.put(parts.group(1), valueOf(requireNonNullElse(parts.group(2), "string"), parts.group(3)))
                        != null) {
                    throw Refusal.wrong("--property %s is given twice.".formatted(parts.group(1)));
                }
            } catch (IllegalArgumentException e) {
                throw Refusal.wrong(
                        "--property %s: '%s' is no %s.".formatted(parts.group(1), parts.group(3), parts.group(2)));
            }
        }
        return values;
    }

    private static Object valueOf(String type, String value) {
        return switch (type.toLowerCase(Locale.ROOT)) {
            case "string" -> value;
            case "boolean" -> {
                if (!value.matches("(?i)true|false")) {
                    throw new IllegalArgumentException(value);
                }
                yield Boolean.valueOf(value);
            }
            case "byte" -> Byte.valueOf(value);
            case "short" -> Short.valueOf(value);
            case "int" -> Integer.valueOf(value);
            case "long" -> Long.valueOf(value);
            case "float" -> Float.valueOf(value);
            case "double" -> Double.valueOf(value);
            default -> throw Refusal.wrong("A property's type must be %s, not '%s'.".formatted(TYPES, type));
        };
    }
}
