package io.holdfast.internal.ra;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Who a factory's connections are, unless the caller gives a login of its own. */
public record Identity(
        @Nullable String user,
        @Nullable String password,
        @Nullable String clientId) implements Serializable {
    @Override
    public String toString() {
        return "user " + user + ", client " + clientId;
    }
}
