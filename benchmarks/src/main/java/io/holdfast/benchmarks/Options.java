package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A benchmark's {@code key=value} arguments. */
public final class Options {
    private final Map<String, String> values = new TreeMap<>();

    Options(Map<String, String> defaults, List<String> arguments) {
        values.putAll(defaults);
        for (String argument : arguments) {
            String[] pair = argument.split("=", 2);
            if (pair.length != 2 || values.replace(pair[0], pair[1]) == null) {
                throw new IllegalArgumentException("'%s' is not one of the options %s".formatted(argument, values));
            }
        }
    }

    public int number(String key) {
        return Integer.parseInt(requireNonNull(values.get(key)));
    }

    /** For a list with commas. */
    public List<Integer> numbers(String key) {
        return Stream.of(requireNonNull(values.get(key)).split(",", -1))
                .map(Integer::valueOf)
                .toList();
    }

    public String text(String key) {
        return requireNonNull(values.get(key));
    }

    public boolean flag(String key) {
        return Boolean.parseBoolean(values.get(key));
    }

    List<Product> products() {
        return choices("databases", Product.class);
    }

    /** For a list with commas. */
    public <E extends Enum<E>> List<E> choices(String key, Class<E> type) {
        return Stream.of(requireNonNull(values.get(key)).split(",", -1))
                .map(name -> Enum.valueOf(type, name.toUpperCase(Locale.ROOT)))
                .toList();
    }
}
