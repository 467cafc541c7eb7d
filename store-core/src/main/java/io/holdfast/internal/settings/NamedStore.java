package io.holdfast.internal.settings;

import java.nio.file.Path;
import java.util.List;

/**
 * One of several stores.
 *
 * @param patterns none for a store that takes the remainder
 */
public record NamedStore(String name, Settings settings, List<DestinationPattern> patterns, boolean perDestination) {

    public boolean isJournal() {
        return settings.journalFolder().isPresent();
    }

    /** Returns the settings of a journal in a folder inside this store's folder. There may be many, so they default to small. */
    public Settings journalIn(String folder) {
        Path inside = Path.of("destinations", folder);
        String url = "journal:" + settings.journalFolder().orElseThrow().resolve(inside);
        Settings own = settings.named(name + "/" + folder)
                .with(Setting.STORE_URL, url)
                .orElse(Setting.SEGMENT_BYTES, () -> "4MiB")
                .orElse(Setting.INDEX_CACHE_BYTES, () -> "1MiB");
        return settings.path(Setting.ARCHIVE_DIRECTORY)
                .map(archive -> own.with(
                        Setting.ARCHIVE_DIRECTORY, archive.resolve(inside).toString()))
                .orElse(own);
    }
}
