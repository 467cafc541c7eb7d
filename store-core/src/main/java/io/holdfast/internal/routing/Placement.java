package io.holdfast.internal.routing;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.text.Text;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The record of where a destination is.
 *
 * @param store a store's name, followed by a slash and a folder if the destination has a journal of its own
 * @param moving whether a relocation to that store is unfinished
 */
public record Placement(DestinationName destination, long version, String store, boolean moving) {
    private static final String PREFIX = "place/";
    private static final String MOVING = "moving ";
    private static final Pattern FOLDER = Pattern.compile("[qt]-[a-z0-9_-]{0,40}-[0-9a-f]{16}");

    public static String keyOf(DestinationName destination) {
        return PREFIX + destination.key();
    }

    /** Returns nothing for a Fact of another kind. */
    public static Optional<Placement> of(Register.Fact fact) {
        if (!fact.key().startsWith(PREFIX)) {
            return Optional.empty();
        }
        boolean moving = fact.value().startsWith(MOVING);
        DestinationName destination = DestinationName.ofKey(fact.key().substring(PREFIX.length()));
        String store = fact.value().substring(moving ? MOVING.length() : 0);
        return Optional.of(new Placement(destination, fact.version(), store, moving));
    }

    public Register.Fact fact() {
        return new Register.Fact(keyOf(destination), version, (moving ? MOVING : "") + store);
    }

    /** Returns the name that the settings have, without any folder. */
    public static String namedStoreOf(String store) {
        return store.split("/", 2)[0];
    }

    public String namedStore() {
        return namedStoreOf(store);
    }

    /** Returns the place that a destination has in that store. A folder's name is safe on any file system. */
    static String placeIn(NamedStore store, DestinationName destination) {
        if (!store.perDestination()) {
            return store.name();
        }
        return store.name() + "/" + folderFor(destination);
    }

    public static boolean isOwnJournalOf(String store, DestinationName destination) {
        return store.endsWith("/" + folderFor(destination));
    }

    private static String folderFor(DestinationName destination) {
        String name = destination.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]", "_");
        return "%s-%.40s-%.16s".formatted(destination.isTopic() ? "t" : "q", name, destination.digest());
    }

    /** The name may come from a table, and must not lead out of the store's folder even so. */
    public static String folderOf(String store) {
        String folder = store.substring(store.indexOf('/') + 1);
        if (!FOLDER.matcher(folder).matches()) {
            throw StoreException.damaged("A record names '%s', which is no store".formatted(Text.printable(store)));
        }
        return folder;
    }
}
