package io.holdfast.internal.request;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Register;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The destinations from which a Store's master delivers nothing. The names are lines of one Fact. */
public final class PauseList {
    private static final String KEY = "paused";
    private static final int MAX_BYTES = 256 << 10;

    private PauseList() {}

    public static Set<DestinationName> in(Register register) {
        return register.valueOf(KEY)
                .lines()
                .map(line -> DestinationName.ofKey(URLDecoder.decode(line, StandardCharsets.UTF_8)))
                .collect(Collectors.toUnmodifiableSet());
    }

    public static void set(Register register, DestinationName destination, boolean paused) {
        String own = URLEncoder.encode(destination.key(), StandardCharsets.UTF_8);
        register.update(KEY, lines -> {
            String next = Stream.concat(
                            lines.lines().filter(line -> !line.equals(own)), paused ? Stream.of(own) : Stream.empty())
                    .collect(Collectors.joining("\n"));
            if (next.length() > MAX_BYTES) {
                throw StoreException.rejected(
                        "The names of the paused destinations would take over 256 KiB. Resume some.");
            }
            return next;
        });
    }
}
