package io.holdfast.internal.request;

import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.Subscription;

/** What a node asks the master to do once, and waits for. The master first drains what the inbox holds. */
public sealed interface Question {
    /** Asks for nothing more than that drain. */
    record CatchUp() implements Question {}

    /** Asks for a grant of a waiting message, to change that message in a transaction. */
    record Claim(Position position) implements Question {}

    record Unsubscribe(Subscription subscription) implements Question {}

    /** Asks for the waiting messages of a lane that follow a sequence. */
    record Browse(Position after, String selector) implements Question {}
}
