package io.holdfast.internal.console;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import java.net.InetAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may ask the console, and for what.
 *
 * @param readToken null if there is none
 * @param publicUrl where a proxy shows the console, or null
 */
public record Access(
        InetAddress address,
        String token,
        @Nullable String readToken,
        @Nullable URI publicUrl) {
    /** Any port is allowed, since a tunnel may change the port. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(127(\\.\\d{1,3}){3}|localhost|\\[::1])(:\\d{1,5})?");

    enum Right {
        NONE,
        READ,
        CHANGE
    }

    Right rightOf(String given) {
        if (matches(token, given)) {
            return Right.CHANGE;
        }
        return readToken != null && matches(readToken, given) ? Right.READ : Right.NONE;
    }

    private static boolean matches(String token, String given) {
        return MessageDigest.isEqual(token.getBytes(StandardCharsets.UTF_8), given.getBytes(StandardCharsets.UTF_8));
    }

    /** On loopback, another host's name could be DNS rebinding. Behind a proxy, the browser vouches for the origin. */
    boolean isOwnPage(Headers request) {
        String host = requireNonNullElse(request.getFirst("Host"), "");
        String origin = request.getFirst("Origin");
        String publicHost = publicUrl == null ? null : publicUrl.getRawAuthority();
        boolean ownHost = !address.isLoopbackAddress()
                || LOOPBACK.matcher(host).matches()
                || (publicUrl != null && host.replaceFirst(":\\d+$", "").equalsIgnoreCase(publicUrl.getHost()));
        return ownHost
                && (origin == null
                        || "same-origin".equals(request.getFirst("Sec-Fetch-Site"))
                        || Stream.of(host, publicHost)
                                .anyMatch(origin.replaceFirst("(?i)^https?://", "")::equalsIgnoreCase));
    }

    /** Keeps the tokens out of any log. */
    @Override
    public String toString() {
        return address.getHostAddress();
    }
}
