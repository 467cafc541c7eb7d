package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Store;
import io.holdfast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes a release's frozen stores. No build runs it by itself: see CONTRIBUTING.md. */
class FreezeRelease {
    @Test
    void writesAStoreOfEachKind(@TempDir Path folder) throws Exception {
        String version = System.getProperty("holdfast.release");
        assertThat(version).as("-Dholdfast.release").isNotBlank();
        // It fails for a release that is frozen already.
        Path release = Files.createDirectory(
                Files.createDirectories(FrozenStores.FOLDER).resolve(version));

        Files.createDirectory(folder.resolve("pair"));
        for (String kind : List.of("derby", "sqlite", "journal", "pair")) {
            fill(FrozenStores.at(kind, folder.resolve(kind)));
            forgetPlace(folder.resolve(kind).resolve("service.properties"));
            FrozenStores.freeze(folder.resolve(kind), release.resolve(kind + ".zip"));
        }
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Cli cli = new Cli(server.newStore());
            fill(cli);
            FrozenStores.freeze(
                    Files.writeString(
                            folder.resolve("dump"), server.dump(cli.settings().get("storeUrl"))),
                    release.resolve("postgresql.zip"));
            cli.output("export", folder.resolve("export").toString());
            FrozenStores.freeze(folder.resolve("export"), release.resolve("export.zip"));
        }
    }

    private static void fill(Cli cli) throws Exception {
        SampleStore.fill(cli);
        try (Store store = SampleStore.firstStore(cli)) {
            assertThat(store.inbox().read().rows()).isNotEmpty();
        }
    }

    /** Derby notes in a comment where its database was made. */
    private static void forgetPlace(Path properties) throws IOException {
        if (Files.exists(properties)) {
            Files.writeString(properties, Files.readString(properties).replaceAll("(?m)^#(?!--- last line).*\\R", ""));
        }
    }
}
