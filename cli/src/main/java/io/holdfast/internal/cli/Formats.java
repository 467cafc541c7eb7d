package io.holdfast.internal.cli;

import io.holdfast.internal.transfer.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Numbers and times, as people read them. */
final class Formats {
    private Formats() {}

    private static String count(long number, String one, String many) {
        return number + " " + (number == 1 ? one : many);
    }

    static String messages(long number) {
        return count(number, "message", "messages");
    }

    static String consumers(long number) {
        return count(number, "consumer", "consumers");
    }

    static String branches(long number) {
        return count(number, "branch", "branches");
    }

    static String age(long millis) {
        Duration age = Duration.ofMillis(millis);
        return String.format(Locale.ROOT, "%dh %02dm %02ds", age.toHours(), age.toMinutesPart(), age.toSecondsPart());
    }

    static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }

    static String totals(Totals totals) {
        String subscriptions = count(totals.subscriptions(), "subscription", "subscriptions");
        return "%s, %s and %s".formatted(messages(totals.messages()), subscriptions, branches(totals.branches()));
    }
}
