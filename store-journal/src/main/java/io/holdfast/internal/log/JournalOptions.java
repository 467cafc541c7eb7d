package io.holdfast.internal.log;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a Journal uses its folder.
 *
 * @param archive where retired segments go, or null if they are deleted
 */
public record JournalOptions(
        Path folder,
        int segmentBytes,
        boolean sync,
        long cacheBytes,
        @Nullable Path archive) {}
