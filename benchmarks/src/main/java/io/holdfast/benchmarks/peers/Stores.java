package io.holdfast.benchmarks.peers;

import io.holdfast.testkit.DatabaseServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes empty stores of one kind, with their files under that folder. */
record Stores(Place place, @Nullable DatabaseServer server, Path logs) {
    Site create() throws IOException {
        Path folder = Files.createTempDirectory(logs, "store").toAbsolutePath();
        return server == null ? new Site(place.urlIn(folder), "", "", folder) : Site.on(server, folder);
    }

    /** So that no cell pays for the vacuum or the unwritten pages of the last. */
    void delete(Site site) throws IOException {
        try (Stream<Path> files = Files.walk(site.folder())) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
        if (server != null) {
            String database = site.url().replaceAll(".*/|\\?.*", "");
            boolean postgres = place == Place.POSTGRESQL;
            server.execute(
                    site.url().replace("/" + database, postgres ? "/postgres" : "/mysql"),
                    "DROP DATABASE " + database + (postgres ? " WITH (FORCE)" : ""));
        }
    }
}
