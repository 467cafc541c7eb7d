package io.holdfast.internal.message;

import static java.util.Objects.requireNonNullElse;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exception as text, cut to a size that a message's properties can carry.
 *
 * @param stack the top frames, one a line, and those of the root cause
 */
public record Thrown(String type, String message, String stack) {
    private static final int MAX_LINE = 300;
    private static final int MAX_MESSAGE = 1000;
    private static final int MAX_STACK = 3000;
    private static final int FRAMES = 12;
    private static final int FRAMES_OF_CAUSE = 4;
    private static final int MAX_CAUSES = 20;

    /** Containers and proxies put these around the application's exception, and around that of a failed commit. */
    private static final Pattern WRAPPER = Pattern.compile(
            "jakarta\\.(ejb|resource|transaction)\\..*|.*\\.(ListenerExecutionFailed|XA|LocalXA|LocalResource|UndeclaredThrowable|InvocationTarget)Exception");

    public Thrown {
        type = cut(type, MAX_LINE);
        message = cut(message, MAX_MESSAGE);
        stack = cut(stack, MAX_STACK);
    }

    public static Thrown of(Throwable failure) {
        List<Throwable> chain = Stream.iterate(failure, Objects::nonNull, Thrown::causeOf)
                .limit(MAX_CAUSES)
                .toList();
        Throwable root = chain.get(chain.size() - 1);
        Throwable own =
                chain.stream().filter(one -> !isWrapper(one)).findFirst().orElse(root);
        Stream<String> lines = frames(own, FRAMES);
        if (!own.equals(root)) {
            lines = Stream.concat(
                    lines,
                    Stream.concat(
                            Stream.of("Caused by: " + root.getClass().getName() + ": " + messageOf(root)),
                            frames(root, FRAMES_OF_CAUSE)));
        }
        return new Thrown(
                own.getClass().getName(),
                messageOf(own),
                lines.map(line -> cut(line, MAX_LINE)).collect(Collectors.joining("\n")));
    }

    /** An application's exception may build its message from objects that are no longer usable. */
    private static String messageOf(Throwable failure) {
        try {
            return requireNonNullElse(failure.getMessage(), "");
        } catch (RuntimeException e) {
            return "Its getMessage threw " + e.getClass().getName();
        }
    }

    /** Narayana gives the reason for a rollback as a suppressed exception. */
    private static @Nullable Throwable causeOf(Throwable failure) {
        Throwable[] suppressed = failure.getSuppressed();
        return failure.getCause() == null && isWrapper(failure) && suppressed.length > 0
                ? suppressed[0]
                : failure.getCause();
    }

    private static boolean isWrapper(Throwable failure) {
        return WRAPPER.matcher(failure.getClass().getName()).matches();
    }

    /** Without class loader and module, which change with each deployment and would make one cause look like two. */
    private static Stream<String> frames(Throwable failure, int count) {
        return Stream.of(failure.getStackTrace())
                .limit(count)
                .map(frame -> "at "
                        + new StackTraceElement(
                                frame.getClassName(),
                                frame.getMethodName(),
                                frame.getFileName(),
                                frame.getLineNumber()));
    }

    /** The round trip replaces half of a surrogate pair, which UTF-8 cannot hold. */
    private static String cut(String text, int length) {
        byte[] bytes = text.substring(0, Math.min(text.length(), length)).getBytes(StandardCharsets.UTF_8);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
