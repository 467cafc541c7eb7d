package io.holdfast.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README and docs/, for the tests that hold them true. */
public final class Manual {
    private static final Path ROOT = Path.of("..");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```([\\w-]*)\n(.*?)^```$");

    private Manual() {}

    /** A fenced block of a page. */
    public record Block(String page, String language, String text) {
        @Override
        public String toString() {
            return page + ": " + text.lines().findFirst().orElse("");
        }
    }

    /** Lists their paths from the project's root. */
    public static List<String> pages() {
        try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md"),
                            files.map(file -> ROOT.relativize(file).toString().replace(File.separatorChar, '/'))
                                    .filter(name -> name.endsWith(".md"))
                                    .sorted())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String text(String page) {
        try {
            return Files.readString(ROOT.resolve(page));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Block> blocksIn(String language) {
        return pages().stream()
                .flatMap(page -> blocks(page, text(page)))
                .filter(block -> block.language().equals(language))
                .toList();
    }

    /** Returns the first block after that heading. */
    public static String blockUnder(String page, String heading) {
        String text = text(page);
        int start = text.indexOf("# " + heading + "\n");
        return blocks(page, start < 0 ? "" : text.substring(start))
                .findFirst()
                .orElseThrow(() -> new AssertionError(page + " has no block under the heading " + heading))
                .text();
    }

    /**
     * Reads a list of docs/compatibility.md. A line that is not indented is an item, and the indented ones after it
     * have its members, between semicolons. Each member comes back as an item too, led by its owner's first word.
     */
    public static List<String> promised(String heading) {
        return Stream.of(blockUnder("docs/compatibility.md", heading).split("\n(?=\\S)"))
                .flatMap(entry -> {
                    String[] parts = entry.split("\n", 2);
                    String owner = parts[0].split(" ", 2)[0];
                    return Stream.concat(
                            Stream.of(parts[0]),
                            Stream.of((parts.length == 1 ? "" : parts[1]).split("[;\n]"))
                                    .filter(member -> !member.isBlank())
                                    .map(member -> owner + " # " + member.strip()));
                })
                .toList();
    }

    private static Stream<Block> blocks(String page, String text) {
        return BLOCK.matcher(text).results().map(block -> new Block(page, block.group(1), block.group(2)));
    }
}
