package io.holdfast.internal.ra;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.runtime.HostName;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.UUID;

/** The settings that default to something in the server's data folder, where its transaction log lives too. */
final class ServerDefaults {
    private ServerDefaults() {}

    static Settings fillIn(Settings given) {
        Path folder = Path.of(System.getProperty("jboss.server.data.dir", ""), "holdfast")
                .toAbsolutePath();
        Settings named = given.orElse(Setting.NODE_NAME, () -> keptNodeName(folder.resolve("node-name")));
        if (named.namesStore()) {
            return named;
        }
        // Messages in the default store must not be left behind in silence. The check of the DataSource refuses that
        // store.
        Optional<String> joined =
                named.find(Setting.JOIN_DATA_SOURCE).filter(name -> !Files.exists(folder.resolve("derby")));
        return joined.isPresent()
                ? named.orElse(Setting.DATA_SOURCE_JNDI_NAME, joined::get)
                : named.orElse(Setting.STORE_URL, () -> "jdbc:derby:" + folder.resolve("derby") + ";create=true");
    }

    /** A branch records its node, so the name must outlive a change of host name, as the transaction log does. */
    private static String keptNodeName(Path file) {
        try {
            String kept = Files.exists(file)
                    ? Files.readString(file).replace("\uFEFF", "").strip()
                    : "";
            if (!kept.isEmpty()) {
                return kept;
            }
            String server =
                    Optional.ofNullable(System.getProperty("jboss.node.name")).orElseGet(HostName::get);
            String name = "%.64s-%.6s".formatted(server, UUID.randomUUID());
            Path draft = Files.createTempFile(
                    Files.createDirectories(requireNonNull(file.getParent())), "node-name", ".tmp");
            Files.writeString(draft, name + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The node's name cannot be kept in %s (%s). Make that possible, or set nodeName."
                            .formatted(file, e),
                    e);
        }
    }
}
