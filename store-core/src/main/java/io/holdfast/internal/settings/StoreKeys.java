package io.holdfast.internal.settings;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings {@code stores.NAME.*}. A store takes what it does not set from the settings around it. */
final class StoreKeys {
    static final String PREFIX = "stores.";

    /** The name of the store that a plain {@code storeUrl} or {@code dataSourceJndiName} makes. */
    private static final String DEFAULT = "default";

    private static final int MAX_STORES = 64;
    private static final String DESTINATIONS = "destinations";
    private static final String PER_DESTINATION = "perDestination";
    private static final Pattern KEY = Pattern.compile("(?i)stores\\.([\\w-]{1,30})\\.((?:statements\\.)?\\w{1,60})");
    private static final Set<Setting> NODE_WIDE = EnumSet.of(
            Setting.NODE_NAME,
            Setting.CLIENT_ID,
            Setting.USERS,
            Setting.TRUSTED_PACKAGES,
            Setting.MAX_MESSAGE_BYTES,
            Setting.CALL_TIMEOUT_MILLIS,
            Setting.SPREAD_LEASES,
            Setting.CAN_BE_MASTER,
            Setting.STANDBY_CONSUMES,
            Setting.JOIN_DATA_SOURCE,
            Setting.CONFIG_FILE,
            Setting.POLICIES);

    private final Map<String, Map<String, String>> byName = new TreeMap<>();

    /** Takes clean values under their clean keys. */
    StoreKeys(Map<String, String> given) {
        given.forEach((key, value) -> {
            String[] parts = key.split("\\.", 3);
            byName.computeIfAbsent(parts[1], name -> new TreeMap<>()).put(parts[2], value);
        });
        if (byName.size() > MAX_STORES) {
            throw new SettingException("%s stores are set; the limit is %s.".formatted(byName.size(), MAX_STORES));
        }
    }

    /** Returns the key in its own spelling, if it is a store's. */
    static Optional<String> key(String given) {
        Matcher key = KEY.matcher(given);
        if (!key.matches()) {
            return Optional.empty();
        }
        String last = Stream.of(DESTINATIONS, PER_DESTINATION)
                .filter(key.group(2)::equalsIgnoreCase)
                .findFirst()
                .orElseGet(() -> settingIn(given, key.group(2)));
        return Optional.of(PREFIX + key.group(1).toLowerCase(Locale.ROOT) + "." + last);
    }

    private static String settingIn(String given, String last) {
        String key;
        try {
            key = Settings.key(last);
        } catch (SettingException e) {
            throw new SettingException(
                    "Unknown setting '%s'. A store may set destinations, perDestination, and settings such as storeUrl."
                            .formatted(given));
        }
        if (NODE_WIDE.stream().anyMatch(setting -> setting.key().equals(key))) {
            throw new SettingException("Setting %s is the same for every store. Write it as %s.".formatted(given, key));
        }
        return key;
    }

    static ValueFormat formOf(String key) {
        String last = key.split("\\.", 3)[2];
        return switch (last) {
            case DESTINATIONS -> ValueFormat.text(4000);
            case PER_DESTINATION -> ValueFormat.FLAG;
            default -> Settings.formOf(last);
        };
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /** Lists the default store first, if there is one, and the others by name. */
    List<NamedStore> within(Settings outer) {
        if (isEmpty()) {
            return List.of();
        }
        Map<String, Map<String, String>> all = new LinkedHashMap<>();
        if (outer.namesOwnStore()) {
            all.put(DEFAULT, Map.of());
        }
        all.putAll(byName);
        Map<Object, String> places = new HashMap<>();
        List<NamedStore> stores = new ArrayList<>();
        all.forEach((name, values) -> {
            NamedStore store = store(name, values, outer);
            for (Object place : placesOf(store.settings())) {
                String other = places.put(place, name);
                if (other != null) {
                    throw new SettingException(
                            "Stores '%s' and '%s' are in the same place. Give each its own storeUrl, tablePrefix or folder."
                                    .formatted(other, name));
                }
            }
            stores.add(store);
        });
        return stores;
    }

    private static List<Object> placesOf(Settings settings) {
        List<Object> places = new ArrayList<>();
        places.add(settings.journalFolder().<Object>map(folder -> folder).orElseGet(settings::storeDigest));
        settings.path(Setting.JOURNAL_DIRECTORY).ifPresent(places::add);
        settings.path(Setting.ARCHIVE_DIRECTORY).ifPresent(places::add);
        return places;
    }

    private static NamedStore store(String name, Map<String, String> given, Settings outer) {
        Map<String, String> values = new HashMap<>(given);
        String patterns = values.remove(DESTINATIONS);
        boolean perDestination = Boolean.parseBoolean(values.remove(PER_DESTINATION));
        Settings settings;
        try {
            settings = outer.forStore(name, notInherited(name, values), values);
        } catch (SettingException e) {
            throw new SettingException("Store '%s': %s".formatted(name, e.getMessage()));
        }
        if (!settings.namesOwnStore()) {
            throw new SettingException(
                    "Store '%s' has no place. Set stores.%1$s.storeUrl or stores.%1$s.dataSourceJndiName."
                            .formatted(name));
        }
        if (perDestination && settings.journalFolder().isEmpty()) {
            throw new SettingException(
                    "Setting stores.%s.perDestination is for a journal: stores.%1$s.storeUrl=journal:DIR."
                            .formatted(name));
        }
        List<DestinationPattern> parsed = Stream.ofNullable(patterns)
                .flatMap(all -> Stream.of(all.split(",", -1)))
                .map(text -> DestinationPattern.parse(PREFIX + name + "." + DESTINATIONS, text.strip()))
                .toList();
        return new NamedStore(name, settings, parsed, perDestination);
    }

    /** What belongs to the default store's place says nothing about another. */
    private static Set<Setting> notInherited(String name, Map<String, String> own) {
        Set<Setting> dropped = name.equals(DEFAULT)
                ? EnumSet.noneOf(Setting.class)
                : EnumSet.of(Setting.JOURNAL_DIRECTORY, Setting.ARCHIVE_DIRECTORY);
        boolean pooled = own.containsKey(Setting.DATA_SOURCE_JNDI_NAME.key());
        if (pooled || own.containsKey(Setting.STORE_URL.key())) {
            dropped.addAll(List.of(Setting.STORE_URL, Setting.DATA_SOURCE_JNDI_NAME, Setting.DIALECT, Setting.LOCKER));
        }
        if (pooled) {
            dropped.addAll(List.of(Setting.STORE_USER, Setting.STORE_PASSWORD));
        }
        return dropped;
    }
}
