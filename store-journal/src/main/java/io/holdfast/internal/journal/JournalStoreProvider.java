package io.holdfast.internal.journal;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import java.nio.file.Path;
import java.util.Optional;

/** Provides the Store for a {@code journal:} URL, and for a database with a {@code journalDirectory}. */
public final class JournalStoreProvider implements StoreProvider {
    @Override
    public boolean accepts(Settings settings) {
        return settings.journalFolder().isPresent()
                || settings.find(Setting.JOURNAL_DIRECTORY).isPresent();
    }

    @Override
    public Store create(Settings settings) {
        Optional<Path> own = settings.journalFolder();
        Optional<Path> front = settings.path(Setting.JOURNAL_DIRECTORY);
        if (own.isPresent() && front.isPresent()) {
            throw new SettingException(
                    "Setting journalDirectory puts a journal in front of a database, and storeUrl is a journal itself. Remove one of the two.");
        }
        if (own.isPresent()) {
            return new JournalStore(Folder.of(own.get(), settings));
        }
        Store database = StoreProvider.storeFor(settings.without(Setting.JOURNAL_DIRECTORY));
        return new JournaledStore(database, Folder.of(front.orElseThrow(), settings), settings);
    }
}
