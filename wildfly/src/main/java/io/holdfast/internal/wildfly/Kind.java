package io.holdfast.internal.wildfly;

import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import org.jboss.as.controller.PathElement;

/** A queue or a topic. */
enum Kind {
    QUEUE("queue", "jakarta.jms.Queue"),
    TOPIC("topic", "jakarta.jms.Topic");

    final String word;
    private final String type;

    Kind(String word, String type) {
        this.word = word;
        this.type = type;
    }

    PathElement path() {
        return PathElement.pathElement(word);
    }

    /** A name that is declared is exact, as it is in Artemis. */
    Reference named(String name) {
        return new Reference(type, new StringRefAddr("name", "literal:" + name));
    }

    /** Returns the form in which the MBeans name a destination. */
    String keyOf(String name) {
        return name().charAt(0) + name;
    }

    /** Says what a declaration asks of Artemis that Holdfast does not have, if anything. */
    Optional<String> lackIn(String name, String selector) {
        if (!selector.isBlank()) {
            return Optional.of("a selector of its own. Give the selector to the consumers");
        }
        boolean wildcard = Stream.of(name.split("\\.", -1)).anyMatch(part -> part.equals("*") || part.equals("#"));
        return this == QUEUE && wildcard
                ? Optional.of("a wildcard in its name. Subscribe to a topic")
                : Optional.empty();
    }
}
