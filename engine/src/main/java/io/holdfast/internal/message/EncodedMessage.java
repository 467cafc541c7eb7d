package io.holdfast.internal.message;

/**
 * A message as it is stored. Neither array is copied and either may be shared, so nobody may change them.
 *
 * @param headers the body type, the header fields and the properties
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would double the body.
public record EncodedMessage(byte[] headers, byte[] body) {}
