package io.holdfast.benchmarks.peers;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Draws Holdfast's medians beside the best peer's, on PostgreSQL and on files, as SVG. */
final class Chart {
    private static final int LEFT = 80;
    private static final int LONGEST_BAR = 560;
    private static final int BAR_HEIGHT = 15;
    private static final int TOP = 50;

    private record Series(String name, Place place, boolean own, String colour) {
        Optional<Double> rate(Results results, Workload workload) {
            return own
                    ? results.rateOf(new Trial(place, workload, Contender.HOLDFAST))
                    : results.bestPeer(place, workload, false);
        }
    }

    private static final List<Series> SERIES = List.of(
            new Series("Holdfast, PostgreSQL", Place.POSTGRESQL, true, "#0b5cad"),
            new Series("Best peer, PostgreSQL", Place.POSTGRESQL, false, "#9dc3e6"),
            new Series("Holdfast, journal", Place.FILE, true, "#b45309"),
            new Series("Best peer, files", Place.FILE, false, "#f0c08a"));

    private Chart() {}

    static String of(Results results) {
        double most = Stream.of(Workload.values())
                .flatMap(workload -> SERIES.stream().flatMap(series -> series.rate(results, workload).stream()))
                .reduce(1.0, Math::max);
        StringBuilder shapes = new StringBuilder();
        int x = LEFT;
        for (Series series : SERIES) {
            shapes.append(bar(x, 16, BAR_HEIGHT, series.colour(), series.name()));
            x += 160;
        }
        int y = TOP;
        for (Workload workload : Workload.values()) {
            shapes.append(text(12, y + 2 * BAR_HEIGHT + 4, workload.name().toLowerCase(Locale.ROOT)));
            for (Series series : SERIES) {
                Optional<Double> rate = series.rate(results, workload);
                if (rate.isPresent()) {
                    shapes.append(bar(
                            LEFT,
                            y,
                            (int) Math.round(LONGEST_BAR * rate.get() / most),
                            series.colour(),
                            String.format(Locale.ROOT, "%,.0f", rate.get())));
                }
                y += BAR_HEIGHT;
            }
            y += BAR_HEIGHT;
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%s" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                %s%s</svg>
                """.formatted(y + 2 * BAR_HEIGHT, shapes, text(LEFT, y + BAR_HEIGHT / 2, "Messages a second"));
    }

    private static String bar(int x, int y, int width, String colour, String label) {
        return "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"/>%s"
                .formatted(x, y, width, BAR_HEIGHT - 2, colour, text(x + width + 5, y + BAR_HEIGHT - 4, label));
    }

    private static String text(int x, int y, String text) {
        return "<text x=\"" + x + "\" y=\"" + y + "\">" + text + "</text>\n";
    }
}
