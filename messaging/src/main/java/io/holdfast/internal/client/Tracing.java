package io.holdfast.internal.client;

import io.holdfast.internal.model.DestinationName;
import java.util.Map;

/** Records sends for a tracing system. */
public interface Tracing {
    Tracing NONE = destination -> Send.UNTRACED;

    /** Is called on the thread that sends. */
    Send begin(DestinationName destination);

    /** One send that is under way. */
    interface Send {
        Send UNTRACED = new Send() {};

        /** Returns the properties that carry the trace to the consumer. */
        default Map<String, String> properties() {
            return Map.of();
        }

        default void succeeded(String messageId) {}

        default void failed(Throwable failure) {}
    }
}
