package io.holdfast.internal.dialect;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** How a built-in Dialect lets one session wake another. */
public interface Notifications {
    /** Returns what has come for a session, and waits no more than a millisecond. */
    interface Listener {
        List<String> take() throws SQLException;
    }

    /** Returns a query whose parameters are the channel and the text. */
    String notifyQuery();

    /** Returns nothing if the driver cannot listen. The channel is lower-case letters, digits and underscores. */
    Optional<Listener> listen(SessionSetup.Session session, String channel) throws SQLException;
}
