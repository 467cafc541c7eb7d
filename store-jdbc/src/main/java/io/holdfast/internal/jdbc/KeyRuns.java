package io.holdfast.internal.jdbc;

import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A set of keys, each a writer and a number, which is kept as runs of consecutive numbers. The set may forget keys, but never invents one. */
final class KeyRuns {
    static final int MOST_RUNS = 1000;

    private static final Comparator<Run> IN_KEY_ORDER =
            Comparator.comparing(Run::writer).thenComparingLong(Run::first);
    private static final Comparator<Run> LONGEST_FIRST =
            Comparator.comparingLong(Run::length).reversed();

    record Run(String writer, long first, long last) {
        long length() {
            return last - first + 1;
        }
    }

    private final NavigableSet<Run> runs = new TreeSet<>(IN_KEY_ORDER);

    synchronized void add(String writer, long number) {
        Run alone = new Run(writer, number, number);
        long first = number;
        long last = number;
        Run before = runs.floor(alone);
        if (before != null && before.writer().equals(writer)) {
            if (before.last() >= number) {
                return;
            }
            if (before.last() == number - 1) {
                first = before.first();
                runs.remove(before);
            }
        }
        Run after = runs.higher(alone);
        if (after != null && after.writer().equals(writer) && after.first() - 1 == number) {
            last = after.last();
            runs.remove(after);
        }
        runs.add(new Run(writer, first, last));
        if (runs.size() > MOST_RUNS) {
            runs.stream().sorted(LONGEST_FIRST).skip(MOST_RUNS / 2).toList().forEach(runs::remove);
        }
    }

    /** Returns at most {@code count} runs, in the order of their keys. */
    synchronized List<Run> longest(int count, long leastLength) {
        return runs.stream()
                .filter(run -> run.length() >= leastLength)
                .sorted(LONGEST_FIRST)
                .limit(count)
                .sorted(IN_KEY_ORDER)
                .toList();
    }

    synchronized void clear() {
        runs.clear();
    }
}
