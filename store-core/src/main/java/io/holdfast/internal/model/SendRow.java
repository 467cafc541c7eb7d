package io.holdfast.internal.model;

import org.jspecify.annotations.Nullable;

/** A message that an application has inserted with SQL, as its columns give it. Nothing in it has been checked. */
public record SendRow(
        long id,
        String destination,
        @Nullable String destinationType,
        @Nullable String jmsType,
        @Nullable String correlationId,
        @Nullable String groupId,
        @Nullable String dedupId,
        @Nullable Long priority,
        @Nullable Long delayMillis,
        @Nullable String properties,
        @Nullable String body) {
    /** The writer of an InboxRow that stands for a SendRow, whose id is then the row's number. */
    public static final String WRITER = "sql";

    /** The table refuses longer properties, so that a dead letter always has room for them. */
    public static final int MAX_PROPERTIES = 65_536;
}
