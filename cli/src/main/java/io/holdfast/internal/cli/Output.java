package io.holdfast.internal.cli;

import io.holdfast.internal.console.Json;
import io.holdfast.internal.text.Text;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints results for a person, or as one JSON document. Control characters in data are never printed raw. */
record Output(PrintWriter out, PrintWriter err, boolean json) {

    /** Says whether something printed has not got through. */
    boolean hasFailed() {
        return out.checkError();
    }

    /** Prints nothing with {@code --json}. */
    void line(String text) {
        if (!json) {
            out.println(Text.printable(text));
        }
    }

    /** Keeps the line breaks and tabs. */
    void text(String lines) {
        if (!json) {
            lines.lines()
                    .map(line ->
                            Stream.of(line.split("\t", -1)).map(Text::printable).collect(Collectors.joining("\t")))
                    .forEach(out::println);
        }
    }

    void field(String label, Object value) {
        line("%-11s %s".formatted(label + ":", value));
    }

    /** Adds an indented line to the field before. */
    void detail(String text) {
        line(" ".repeat(14) + text);
    }

    void warn(String text) {
        err.println("holdfast: " + Text.printable(text));
    }

    void result(Object value, String words) {
        if (json) {
            out.println(Json.of(value));
        }
        text(words);
    }

    /** Prints each item as it comes. The JSON stays well-formed after a failure. */
    <T> Listing<T> listing(Consumer<T> inWords) {
        return new Listing<>(inWords);
    }

    <T> void list(List<T> items, Consumer<T> inWords) {
        try (Listing<T> listing = listing(inWords)) {
            items.forEach(listing::add);
        }
    }

    final class Listing<T> implements AutoCloseable {
        private final Consumer<T> inWords;
        private long count;

        private Listing(Consumer<T> inWords) {
            this.inWords = inWords;
        }

        void add(T item) {
            if (json) {
                out.print((count == 0 ? "[" : ",") + System.lineSeparator() + Json.of(item));
                out.flush();
            } else {
                inWords.accept(item);
            }
            count++;
        }

        long count() {
            return count;
        }

        @Override
        public void close() {
            if (json) {
                out.println(count == 0 ? "[]" : System.lineSeparator() + "]");
            }
        }
    }

    /** Pads each column to its widest cell. */
    void table(List<List<String>> rows) {
        List<List<String>> shown = rows.stream()
                .map(row -> row.stream().map(Text::printable).toList())
                .toList();
        int[] widths = new int[shown.get(0).size()];
        for (List<String> row : shown) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], row.get(column).length()));
        }
        for (List<String> row : shown) {
            StringBuilder padded = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                padded.append(cell).append(" ".repeat(widths[column] - cell.length() + 2));
            }
            line(padded.toString().stripTrailing());
        }
    }

    LongConsumer progress() {
        return new Progress(this::warn, System::nanoTime);
    }
}
