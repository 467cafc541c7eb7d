package io.holdfast.internal.client;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.topics.TopicPattern;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a name as an application wrote it for ActiveMQ Classic or Artemis. What either broker gives a meaning is
 * honoured or refused, never taken for a plain name.
 */
public final class DestinationSyntax {
    /** Whatever follows this prefix is the name, exactly. */
    private static final String LITERAL = "literal:";

    private static final Pattern SCHEME = Pattern.compile("(?s)((?:temp-)?(?:queue|topic))://(.*)");
    private static final Pattern OPTIONS = Pattern.compile("(?s)([^?]*)\\?([\\w.-]+=.*)");
    private static final String CLASSIC_DEAD_LETTERS = "ActiveMQ.DLQ";

    private record Lack(Pattern names, String what) {
        Lack(String names, String what) {
            this(Pattern.compile(names, Pattern.DOTALL), what);
        }
    }

    private static final List<Lack> LACKS = List.of(
            new Lack(".*,.*", "composite destinations. Send to each one, in one transaction"),
            new Lack(".*::.*", "fully qualified queue names. Name the queue, or make a shared subscription"),
            new Lack("Consumer\\.[^.]+\\.VirtualTopic\\..*", "virtual topics. Make a shared durable subscription"),
            new Lack("ActiveMQ\\.Advisory\\..*|activemq\\.notifications", "advisories. Read the metrics or the MBeans"),
            new Lack(
                    "ActiveMQ\\.(Statistics\\..*|Scheduler\\.Management)|activemq\\.management",
                    "management by messages. Use the command line or the MBeans"));

    private DestinationSyntax() {}

    /** Takes Classic's name for dead letters only if that is among the queues that dead letters go to. */
    public static Queue queue(@Nullable String text, Set<String> deadLetterQueues) throws JMSException {
        Parsed parsed = parse(DestinationName.Kind.QUEUE, text);
        if (!parsed.literal() && TopicPattern.hasWildcard(parsed.name())) {
            throw refusal(text, "Only a topic's name can have wildcards");
        }
        if (!parsed.literal()
                && parsed.name().equals(CLASSIC_DEAD_LETTERS)
                && !deadLetterQueues.contains(CLASSIC_DEAD_LETTERS)) {
            throw refusal(text, "No dead letter goes there, unless the setting deadLetterQueue says so");
        }
        return parsed.options().equals(ConsumerOptions.NONE)
                ? new HoldfastQueue(parsed.name())
                : new ParsedQueue(parsed.name(), parsed.options());
    }

    public static Topic topic(@Nullable String text) throws JMSException {
        Parsed parsed = parse(DestinationName.Kind.TOPIC, text);
        boolean wildcard = !parsed.literal() && TopicPattern.hasWildcard(parsed.name());
        return parsed.options().equals(ConsumerOptions.NONE) && !wildcard
                ? new HoldfastTopic(parsed.name())
                : new ParsedTopic(parsed.name(), parsed.options(), wildcard);
    }

    static void checkMaySendTo(@Nullable Destination destination) throws JMSException {
        if (destination instanceof ParsedTopic topic && topic.wildcard) {
            throw refusal(topic.getTopicName(), "A name with wildcards is for subscribers alone");
        }
    }

    private record Parsed(String name, ConsumerOptions options, boolean literal) {}

    private static Parsed parse(DestinationName.Kind kind, @Nullable String text) throws JMSException {
        String rest = text == null ? "" : text;
        if (rest.startsWith(LITERAL)) {
            return new Parsed(
                    Client.named(kind, rest.substring(LITERAL.length())).name(), ConsumerOptions.NONE, true);
        }
        Matcher scheme = SCHEME.matcher(rest);
        if (scheme.matches()) {
            if (!scheme.group(1).equalsIgnoreCase(kind.name())) {
                throw refusal(
                        text,
                        "A %s is needed, not a %s".formatted(kind.name().toLowerCase(Locale.ROOT), scheme.group(1)));
            }
            rest = scheme.group(2);
        }
        Matcher options = OPTIONS.matcher(rest);
        String name =
                Client.named(kind, options.matches() ? options.group(1) : rest).name();
        for (Lack lack : LACKS) {
            if (lack.names().matcher(name).matches()) {
                throw refusal(text, "Holdfast does not have " + lack.what());
            }
        }
        try {
            return new Parsed(
                    name, options.matches() ? ConsumerOptions.parse(options.group(2)) : ConsumerOptions.NONE, false);
        } catch (IllegalArgumentException e) {
            throw refusal(text, String.valueOf(e.getMessage()));
        }
    }

    private static InvalidDestinationException refusal(@Nullable String text, String reason) {
        return new InvalidDestinationException(
                Text.printable("The name '%.200s' cannot be used. %s. If it is only a name, put '%s' before it."
                        .formatted(text, reason, LITERAL)));
    }

    private static final class ParsedQueue extends HoldfastQueue implements ConsumerOptions.Bearer {
        private static final long serialVersionUID = 1L;

        private final ConsumerOptions options;

        ParsedQueue(String name, ConsumerOptions options) {
            super(name);
            this.options = options;
        }

        @Override
        public ConsumerOptions options() {
            return options;
        }
    }

    private static final class ParsedTopic extends HoldfastTopic implements ConsumerOptions.Bearer {
        private static final long serialVersionUID = 1L;

        private final ConsumerOptions options;
        private final boolean wildcard;

        ParsedTopic(String name, ConsumerOptions options, boolean wildcard) {
            super(name);
            this.options = options;
            this.wildcard = wildcard;
        }

        @Override
        public ConsumerOptions options() {
            return options;
        }
    }
}
