package io.holdfast.internal.cli;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Each release's stores, as zip files. In each, the store is the file or folder {@code store}. */
final class FrozenStores {
    static final Path FOLDER = Path.of("src/test/frozen");

    private FrozenStores() {}

    static Cli at(String kind, Path store) {
        return new Cli(
                switch (kind) {
                    case "derby" -> Map.of("storeUrl", "jdbc:derby:" + store + ";create=true");
                    case "sqlite" -> Map.of("storeUrl", "jdbc:sqlite:" + store);
                    case "journal" -> Map.of("storeUrl", "journal:" + store, "segmentBytes", "64KiB");
                    case "pair" ->
                        Map.of(
                                "storeUrl",
                                "jdbc:sqlite:" + store.resolve("first"),
                                "stores.second.storeUrl",
                                "journal:" + store.resolve("second"),
                                "stores.second.destinations",
                                "away, topic:news",
                                "segmentBytes",
                                "64KiB");
                    default -> throw new IllegalArgumentException(kind);
                });
    }

    static void freeze(Path store, Path zip) throws IOException {
        try (FileSystem archive = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
            copy(store, archive.getPath("store"));
        }
    }

    static Path thaw(Path zip, Path folder) throws IOException {
        try (FileSystem archive = FileSystems.newFileSystem(zip)) {
            copy(archive.getPath("store"), folder.resolve("store"));
        }
        return folder.resolve("store");
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            // Derby leaves notices for people in its folders.
            for (Path file : files.filter(one -> !one.endsWith("README_DO_NOT_TOUCH_FILES.txt"))
                    .toList()) {
                Files.copy(file, to.resolve(from.relativize(file).toString()));
            }
        }
    }
}
