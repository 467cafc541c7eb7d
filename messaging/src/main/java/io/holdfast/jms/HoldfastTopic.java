package io.holdfast.jms;

import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A topic, known by its case-sensitive name. It is a JavaBean so that a server can make it as an administered object.
 */
public class HoldfastTopic implements Topic, Serializable {
    private static final long serialVersionUID = 1L;

    private @Nullable String name;

    /** Makes a topic that is usable once {@link #setName} has been called. */
    public HoldfastTopic() {}

    public HoldfastTopic(String name) {
        this.name = name;
    }

    public @Nullable String getName() {
        return name;
    }

    public void setName(@Nullable String name) {
        this.name = name;
    }

    @Override
    public String getTopicName() throws JMSException {
        if (name == null || name.isEmpty()) {
            throw new InvalidDestinationException("This HoldfastTopic has no name; set its property 'name'");
        }
        return name;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        // WildFly binds an administered object behind a proxy, which passes this call on.
        return other instanceof HoldfastTopic topic
                ? Objects.equals(name, topic.name)
                : other instanceof Topic && other instanceof Proxy && other.equals(this);
    }

    @Override
    public final int hashCode() {
        return Objects.hashCode(name);
    }

    @Override
    public String toString() {
        return "topic://" + Objects.toString(name, "");
    }
}
