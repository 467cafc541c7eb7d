package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreProvider;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;

/** Opens the stores that a command looks at, one after another and with no lease. */
final class StoreWalk {
    private StoreWalk() {}

    /** Includes the journals of single destinations. A store that fails does not hide the rest, and is told last. */
    static void each(List<Settings> named, Settings all, BiConsumer<Settings, Store> work) {
        Deque<Settings> left = new ArrayDeque<>(named);
        StoreException failure = null;
        while (!left.isEmpty()) {
            Settings settings = left.remove();
            // The journal in front of a database is its node's.
            try (Store store = StoreProvider.storeFor(settings.without(Setting.JOURNAL_DIRECTORY))) {
                store.open();
                work.accept(settings, store);
                journalsIn(store, settings.storeName(), all).forEach(left::push);
            } catch (StoreException e) {
                failure = requireNonNullElse(failure, e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private static List<Settings> journalsIn(Store store, String name, Settings all) {
        NamedStore parent = all.stores().stream()
                .filter(one -> one.name().equals(name) && one.isJournal())
                .findFirst()
                .orElse(null);
        if (parent == null || store.leaseRow().read().liveHolder().isPresent()) {
            return List.of();
        }
        return store.register().all().stream()
                .flatMap(fact -> Membership.journalIn(fact).stream())
                .distinct()
                .filter(home -> home.startsWith(name + "/"))
                .sorted(Comparator.reverseOrder())
                .map(home -> parent.journalIn(Placement.folderOf(home)))
                .toList();
    }
}
