package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.Refusal;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose messages. */
final class ChoiceOptions {
    static final String SELECTOR = "Only the messages that match, such as \"region = 'EU'\".";

    @Option(names = "--selector", paramLabel = "SELECTOR", description = SELECTOR)
    private @Nullable String selector;

    @Option(names = "--id", paramLabel = "ID", description = "Only the message with this JMSMessageID.")
    private @Nullable String id;

    @Option(
            names = "--sequence",
            paramLabel = "N",
            description = "Picks one of several messages with that --id. 'show' gives each one's.")
    private long sequence;

    Choice choice() {
        // A script's variable that is not set must not come to mean every message.
        if (Stream.of(selector, id).anyMatch(given -> given != null && given.isBlank())) {
            throw Refusal.wrong("--selector or --id is empty. Leave it out to mean every message.");
        }
        return new Choice(
                requireNonNullElse(selector, ""), requireNonNullElse(id, "").strip(), sequence);
    }
}
