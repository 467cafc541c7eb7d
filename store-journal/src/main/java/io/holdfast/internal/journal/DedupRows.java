package io.holdfast.internal.journal;

import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Change;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The duplicate keys of recent sends, each with the time until which it is kept. */
final class DedupRows {
    private DedupRows() {}

    static void insert(Draft draft, Change.DedupKey key, long now) {
        draft.put(Table.DEDUP.key(key.key()), Table.note(now + key.window().toMillis()));
    }

    static Set<String> remembered(View view, Set<String> keys, long now) {
        return keys.stream()
                .filter(key -> Table.numberIn(view.get(Table.DEDUP.key(key))) > now)
                .collect(Collectors.toSet());
    }

    /** Returns each key with what is left of its window. */
    static List<Change.DedupKey> page(View view, String after, int limit, long now) {
        return view.scan(Table.DEDUP.all().after(Table.DEDUP.key(after)), limit).stream()
                .map(entry ->
                        new Change.DedupKey(Table.nameIn(entry.key()), Duration.ofMillis(Table.numberIn(entry) - now)))
                .toList();
    }

    static int sweep(Draft draft, long now, int limit) {
        List<View.Alias> old = draft.before().scanAliases(Table.DEDUP_BY_TIME.upTo(now), limit);
        old.forEach(alias -> draft.delete(alias.key()));
        return old.size();
    }
}
