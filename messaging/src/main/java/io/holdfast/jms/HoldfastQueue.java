package io.holdfast.jms;

import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue, known by its case-sensitive name. It is a JavaBean so that a server can make it as an administered object.
 */
public class HoldfastQueue implements Queue, Serializable {
    private static final long serialVersionUID = 1L;

    private @Nullable String name;

    /** Makes a queue that is usable once {@link #setName} has been called. */
    public HoldfastQueue() {}

    public HoldfastQueue(String name) {
        this.name = name;
    }

    public @Nullable String getName() {
        return name;
    }

    public void setName(@Nullable String name) {
        this.name = name;
    }

    @Override
    public String getQueueName() throws JMSException {
        if (name == null || name.isEmpty()) {
            throw new InvalidDestinationException("This HoldfastQueue has no name; set its property 'name'");
        }
        return name;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        // WildFly binds an administered object behind a proxy, which passes this call on.
        return other instanceof HoldfastQueue queue
                ? Objects.equals(name, queue.name)
                : other instanceof Queue && other instanceof Proxy && other.equals(this);
    }

    @Override
    public final int hashCode() {
        return Objects.hashCode(name);
    }

    @Override
    public String toString() {
        return "queue://" + Objects.toString(name, "");
    }
}
