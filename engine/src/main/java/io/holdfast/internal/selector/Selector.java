package io.holdfast.internal.selector;

import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** A parsed message selector. Immutable and thread-safe; two are equal if their texts are. */
public final class Selector {
    /** No selector: every message matches. */
    public static final Selector ALL = new Selector("", Expression.literal(true));

    private final String text;
    private final Expression condition;

    private Selector(String text, Expression condition) {
        this.text = text;
        this.condition = condition;
    }

    /**
     * Returns {@link #ALL} for a null or blank text.
     *
     * @throws InvalidSelectorException if the text is malformed, ill-typed or over a limit
     */
    public static Selector parse(@Nullable String text) throws InvalidSelectorException {
        return text == null || text.isBlank() ? ALL : new Selector(text, Parser.parse(text));
    }

    /** Tells whether the condition is true of the message, rather than false or unknown. Never throws. */
    public boolean matches(Message message) {
        try {
            return condition.evaluate(message) instanceof Boolean truth && truth;
        } catch (JMSException | RuntimeException e) {
            // Only another provider's message can refuse a read, and then nothing is known to be true of it.
            return false;
        }
    }

    public boolean isAll() {
        return text.isEmpty();
    }

    /** Returns the text as it was given, or "" for {@link #ALL}. */
    public String text() {
        return text;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Selector that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return "Selector[%s]".formatted(Refusals.excerpt(text, 0));
    }
}
