package io.holdfast.internal.wildfly;

import java.io.OutputStream;

/** Counts the messages in Artemis's XML export as that is written, and keeps none of it. */
final class MessageCounter extends OutputStream {
    private final StringBuilder tag = new StringBuilder();
    private long messages;
    private boolean subscriptions;
    private boolean complete;

    /** Bodies are in Base64 and values are escaped, so each {@code <} begins a tag or a body, and each {@code >} ends one. */
    @Override
    public void write(int next) {
        // A body begins with "<![", and is left out.
        if (next == '<' || (!tag.isEmpty() && !"<![".contentEquals(tag))) {
            tag.append((char) next);
        }
        if (next == '>') {
            String text = tag.toString();
            messages += text.startsWith("<message ") ? 1 : 0;
            subscriptions |= text.startsWith("<queue-binding ") && text.contains(" routing-type=\"MULTICAST\"");
            complete |= text.equals("</activemq-journal>");
            tag.setLength(0);
        }
    }

    long messages() {
        return messages;
    }

    boolean hasSubscriptions() {
        return subscriptions;
    }

    boolean isComplete() {
        return complete;
    }
}
