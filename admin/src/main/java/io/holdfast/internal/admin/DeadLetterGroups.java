package io.holdfast.internal.admin;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One store's dead letters, by where they came from and why. The largest groups come first.
 *
 * @param letters how many were read
 * @param whole false if there are more letters or groups than one reading takes
 */
public record DeadLetterGroups(List<Group> groups, long letters, boolean whole) {
    private static final int MAX_LETTERS = 100_000;
    private static final int MAX_GROUPS = 200;
    private static final String CAUSE = "Caused by: ";
    private static final Pattern LIBRARY = Pattern.compile(
            "at (java|javax|jakarta|jdk|sun|oracle|com\\.(mysql|microsoft|ibm|zaxxer|fasterxml)|org\\.(postgresql|mariadb|h2|apache|jboss|hibernate|springframework))\\.");

    /**
     * The letters of one origin and cause.
     *
     * @param key of the queue that has the letters
     * @param selector chooses this group's letters in that queue, and no others
     * @param exception its class, or empty if the letters have none
     * @param place the application's frame that is nearest to the throw
     * @param example the exception's message in the latest letter, or else the reason
     * @param node where the latest letter failed, or empty
     * @param at when that was, or 0
     */
    public record Group(
            String key,
            String selector,
            String origin,
            String exception,
            String place,
            String example,
            String node,
            long at,
            long letters) {}

    private record Cause(DestinationName queue, String selector) {}

    /** The latest letter of a cause, and their number. */
    private record Tally(Envelope latest, long letters) {}

    static DeadLetterGroups of(MessageInspector inspector, List<DestinationName> queues) {
        Map<Cause, Tally> tallies = new LinkedHashMap<>();
        AtomicLong read = new AtomicLong();
        boolean ended = queues.stream()
                .allMatch(queue -> inspector.walk(MessageInspector.startOf(queue), row -> {
                    Cause cause = new Cause(queue, selectorOf(marksOf(row.envelope())));
                    if (tallies.size() < MAX_GROUPS || tallies.containsKey(cause)) {
                        tallies.merge(
                                cause,
                                new Tally(row.envelope(), 1),
                                (before, one) -> new Tally(one.latest(), before.letters() + 1));
                    }
                    return read.incrementAndGet() < MAX_LETTERS;
                }));
        List<Group> groups = tallies.entrySet().stream()
                .map(entry -> describe(entry.getKey(), entry.getValue(), inspector))
                .sorted(Comparator.comparingLong(Group::letters).reversed())
                .toList();
        return new DeadLetterGroups(
                groups,
                read.get(),
                ended && groups.stream().mapToLong(Group::letters).sum() == read.get());
    }

    private static Map<String, String> marksOf(Envelope letter) {
        Map<String, String> marks = new HashMap<>();
        try {
            Message headers = Messages.headersOf(letter.headers().array(), 1);
            for (String name : DeadLetters.MARKS) {
                Optional.ofNullable(headers.getStringProperty(name)).ifPresent(value -> marks.put(name, value));
            }
        } catch (JMSException e) {
            marks.put(DeadLetters.REASON, "Its headers are damaged");
        }
        return marks;
    }

    /** An exception's message is no part of the cause, since it tends to name the order or the customer. */
    private static String selectorOf(Map<String, String> marks) {
        String last = marks.containsKey(DeadLetters.EXCEPTION) ? sameStack(marks) : equalTo(DeadLetters.REASON, marks);
        return String.join(
                " AND ", equalTo(DeadLetters.ORIGIN_KEY, marks), equalTo(DeadLetters.EXCEPTION, marks), last);
    }

    /**
     * Compares the frames down to the first that is not a library's, since a driver throws everything from one line. If
     * all are a library's, it compares where they end too, or a longer stack of another group would match.
     */
    private static String sameStack(Map<String, String> marks) {
        List<String> lines = linesOf(marks);
        int end = libraryFrames(lines);
        if (end == lines.size()) {
            return equalTo(DeadLetters.STACK, marks);
        }
        String last = lines.get(end).startsWith(CAUSE) ? CAUSE : lines.get(end);
        String top = Stream.concat(lines.stream().limit(end), Stream.of(last)).collect(Collectors.joining("\n"));
        return "%s LIKE %s ESCAPE '!'"
                .formatted(DeadLetters.STACK, Choice.literal(top.replaceAll("[!%_]", "!$0") + "%"));
    }

    private static String placeOf(Map<String, String> marks) {
        List<String> lines = linesOf(marks);
        int end = libraryFrames(lines);
        return lines.stream()
                .skip(end < lines.size() && !lines.get(end).startsWith(CAUSE) ? end : 0)
                .findFirst()
                .filter(line -> !line.startsWith(CAUSE))
                .orElse("");
    }

    private static List<String> linesOf(Map<String, String> marks) {
        return marks.getOrDefault(DeadLetters.STACK, "").lines().toList();
    }

    private static int libraryFrames(List<String> lines) {
        return (int) lines.stream()
                .takeWhile(line -> LIBRARY.matcher(line).lookingAt())
                .count();
    }

    private static String equalTo(String name, Map<String, String> marks) {
        String value = marks.get(name);
        return name + (value == null ? " IS NULL" : " = " + Choice.literal(value));
    }

    private static Group describe(Cause cause, Tally tally, MessageInspector inspector) {
        Map<String, String> marks = marksOf(tally.latest());
        String at = marks.getOrDefault(DeadLetters.FAILED_AT, "");
        return new Group(
                cause.queue().key(),
                cause.selector(),
                inspector.originOf(tally.latest()),
                marks.getOrDefault(DeadLetters.EXCEPTION, ""),
                placeOf(marks),
                marks.getOrDefault(DeadLetters.EXCEPTION_MESSAGE, marks.getOrDefault(DeadLetters.REASON, "")),
                marks.getOrDefault(DeadLetters.FAILED_ON, ""),
                at.matches("\\d{1,15}") ? Long.parseLong(at) : 0,
                tally.letters());
    }
}
