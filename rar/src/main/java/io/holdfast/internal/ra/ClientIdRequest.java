package io.holdfast.internal.ra;

import jakarta.resource.spi.ConnectionRequestInfo;

/** Asks the server's pool for a handle with that client id. Any pooled connection can give one. */
record ClientIdRequest(String clientId) implements ConnectionRequestInfo {}
