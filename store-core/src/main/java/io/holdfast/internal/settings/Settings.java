package io.holdfast.internal.settings;

import static java.util.Objects.requireNonNullElse;

import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checked, immutable set of settings. */
public final class Settings {

    private static final Pattern STATEMENT_KEY = Pattern.compile("(?i)statements\\.(\\w{1,60})");

    private static final String STATEMENTS = "statements.";
    private static final ValueFormat STATEMENT_FORM = ValueFormat.text(4000);

    private final Map<Setting, String> given;
    private final Map<String, String> statements;
    private final Policies policies;
    private final StoreKeys stores;

    /** Empty unless these are the settings of one of several stores. */
    private final String storeName;

    private final @Nullable GivenDataSource dataSource;

    private Settings(
            Map<Setting, String> given,
            Map<String, String> statements,
            Policies policies,
            StoreKeys stores,
            String storeName,
            @Nullable GivenDataSource dataSource) {
        this.dataSource = dataSource;
        this.stores = stores;
        this.storeName = storeName;
        this.statements = statements;
        this.policies = policies;
        this.given = given;
        if (journalFolder().isEmpty()) {
            StoreUrl.checkHoldsNoLogin(given.getOrDefault(Setting.STORE_URL, ""));
        }
        if (given.containsKey(Setting.DATA_SOURCE_JNDI_NAME)) {
            for (Setting rival : List.of(Setting.STORE_URL, Setting.STORE_USER, Setting.STORE_PASSWORD)) {
                if (given.containsKey(rival)) {
                    throw new SettingException(
                            "Both dataSourceJndiName and %s are set. A DataSource has its own URL and login: remove one of the two."
                                    .formatted(rival.key()));
                }
            }
        }
    }

    /** Throws {@link SettingException} at the first unknown or ill-formed setting. */
    public static Settings of(Map<String, String> values) {
        Map<String, String> clean = cleaned(values);
        clean.values().removeIf(String::isEmpty);
        return withFile(clean, null);
    }

    /** Like {@link #of(Map)}, except that an empty value clears what the {@code configFile} has. */
    public static Settings overriding(Map<String, String> values) {
        return withFile(cleaned(values), null);
    }

    private static Map<String, String> cleaned(Map<String, String> values) {
        Map<String, String> clean = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.forEach((key, value) -> put(clean, key, value));
        return clean;
    }

    private static Settings withFile(Map<String, String> clean, @Nullable GivenDataSource dataSource) {
        String file = clean.getOrDefault(Setting.CONFIG_FILE.key(), "");
        if (!file.isEmpty()) {
            ConfigFile.read(file).forEach(clean::putIfAbsent);
        }
        Policies.entriesIn(requireNonNullElse(clean.remove(Setting.POLICIES.key()), ""))
                .forEach(entry -> put(clean, entry.getKey(), entry.getValue()));
        clean.values().removeIf(String::isEmpty);
        if (dataSource != null) {
            for (Setting rival : List.of(
                    Setting.STORE_URL, Setting.STORE_USER, Setting.STORE_PASSWORD, Setting.DATA_SOURCE_JNDI_NAME)) {
                if (clean.containsKey(rival.key())) {
                    throw new SettingException(
                            "Both a DataSource and %s are given. Remove one of the two.".formatted(rival.key()));
                }
            }
            clean.put(Setting.DATA_SOURCE_JNDI_NAME.key(), dataSource.name());
        }
        Map<Setting, String> given = new EnumMap<>(Setting.class);
        Map<String, String> statements = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Map<String, String> policies = new TreeMap<>();
        Map<String, String> stores = new TreeMap<>();

        clean.forEach((key, value) -> {
            if (key.startsWith(STATEMENTS)) {
                statements.put(key.substring(STATEMENTS.length()), value);
            } else if (key.startsWith(Policies.PREFIX)) {
                policies.put(key, value);
            } else if (key.startsWith(StoreKeys.PREFIX)) {
                stores.put(key, value);
            } else {
                given.put(Setting.named(key), value);
            }
        });
        Settings settings =
                new Settings(given, statements, new Policies(policies), new StoreKeys(stores), "", dataSource);
        // Now, so that a wrong store is refused like any other setting.
        var unused = settings.stores();
        return settings;
    }

    /** Returns a key in its own spelling, or throws {@link SettingException} if there is no such setting. */
    public static String key(String given) {
        Matcher statement = STATEMENT_KEY.matcher(given.strip());
        return statement.matches()
                ? STATEMENTS + statement.group(1)
                : Policies.key(given.strip())
                        .or(() -> StoreKeys.key(given.strip()))
                        .orElseGet(() -> Setting.named(given).key());
    }

    /** Adds a setting in its clean form, to a map that ignores letter case. */
    static void put(Map<String, String> values, String givenKey, String value) {
        String key = key(givenKey);
        String clean = formOf(key).clean(key, value);
        String earlier = values.putIfAbsent(key, clean);
        if (earlier != null && !earlier.equals(clean)) {
            throw new SettingException("Setting %s is given twice, with different values. Keep one.".formatted(key));
        }
    }

    static ValueFormat formOf(String key) {
        if (key.startsWith(StoreKeys.PREFIX)) {
            return StoreKeys.formOf(key);
        }
        if (key.startsWith(Policies.PREFIX)) {
            return Policies.formOf(key);
        }
        return key.startsWith(STATEMENTS) ? STATEMENT_FORM : Setting.named(key).form();
    }

    /** Takes the defaults behind the properties too, and values that are not strings, such as numbers. */
    public static Settings of(Properties properties) {
        return of(properties, null);
    }

    /** Takes the DataSource of the store, in place of a setting that names one. */
    public static Settings of(Properties properties, @Nullable Object dataSource) {
        Map<String, String> values = new TreeMap<>();
        properties.forEach((key, value) -> values.put(key.toString(), value.toString()));
        for (String key : properties.stringPropertyNames()) {
            values.putIfAbsent(key, properties.getProperty(key));
        }
        Map<String, String> clean = cleaned(values);
        clean.values().removeIf(String::isEmpty);
        return withFile(clean, dataSource == null ? null : GivenDataSource.of(dataSource));
    }

    /** Returns the DataSource that was handed over as an object, if that is this store's. */
    public Optional<Object> givenDataSource() {
        return Optional.ofNullable(dataSource)
                .filter(own -> own.name().equals(given.get(Setting.DATA_SOURCE_JNDI_NAME)))
                .map(GivenDataSource::source);
    }

    /** Returns these settings with the value added, unless the setting is given already. */
    public Settings orElse(Setting setting, Supplier<String> value) {
        return given.containsKey(setting) ? this : with(setting, value.get());
    }

    public Settings with(Setting setting, String value) {
        Map<Setting, String> more = new EnumMap<>(given);
        more.put(setting, setting.clean(value));
        return new Settings(more, statements, policies, stores, storeName, dataSource);
    }

    public Settings without(Setting setting) {
        Map<Setting, String> fewer = new EnumMap<>(given);
        fewer.remove(setting);
        return new Settings(fewer, statements, policies, stores, storeName, dataSource);
    }

    /** Returns these settings with the values of the most specific policy that matches a topic or a queue. */
    public Settings forDestination(boolean topic, String name) {
        Map<Setting, String> values = policies.valuesFor(topic, name);
        if (values.isEmpty()) {
            return this;
        }
        Map<Setting, String> more = new EnumMap<>(Setting.class);
        more.putAll(given);
        more.putAll(values);
        return new Settings(more, statements, policies, stores, storeName, dataSource);
    }

    /** Lists the stores that {@code stores.*} sets, and the default one. There are none without such a setting. */
    public List<NamedStore> stores() {
        return stores.within(this);
    }

    /** Returns the settings of each store, be it one or several. */
    public List<Settings> ofEachStore() {
        return stores.isEmpty()
                ? List.of(this)
                : stores().stream().map(NamedStore::settings).toList();
    }

    Settings forStore(String name, Set<Setting> dropped, Map<String, String> own) {
        Map<Setting, String> values = new EnumMap<>(given);
        values.keySet().removeAll(dropped);
        Map<String, String> overrides = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (!dropped.contains(Setting.DIALECT)) {
            overrides.putAll(statements);
        }
        own.forEach((key, value) -> {
            if (key.startsWith(STATEMENTS)) {
                overrides.put(key.substring(STATEMENTS.length()), value);
            } else {
                values.put(Setting.named(key), value);
            }
        });
        return new Settings(values, overrides, policies, new StoreKeys(Map.of()), name, dataSource);
    }

    Settings named(String name) {
        return new Settings(given, statements, policies, stores, name, dataSource);
    }

    /** Returns an empty name for a store that is not one of several. */
    public String storeName() {
        return storeName;
    }

    /** Names every queue that dead or expired messages may go to. */
    public Set<String> queuesForDeadLetters() {
        return Stream.of(Setting.DEAD_LETTER_QUEUE, Setting.EXPIRY_QUEUE)
                .flatMap(setting -> Stream.of(
                                setting.defaultValue().stream(), find(setting).stream(), policies.valuesOf(setting))
                        .flatMap(names -> names))
                .collect(Collectors.toSet());
    }

    /** Returns the values of {@code statements.*} by what follows the dot, in any letter case. */
    public Map<String, String> statements() {
        return Collections.unmodifiableMap(statements);
    }

    public Optional<String> find(Setting setting) {
        return Optional.ofNullable(given.get(setting)).or(setting::defaultValue);
    }

    /** For a setting that has a default, or is known to be given. */
    public String text(Setting setting) {
        return find(setting).orElseThrow(() -> new SettingException("Setting " + setting.key() + " is needed."));
    }

    public int number(Setting setting) {
        return Integer.parseInt(text(setting));
    }

    public long bytes(Setting setting) {
        return ValueFormat.bytesIn(text(setting));
    }

    /** A relative path starts at the working folder. */
    public Optional<Path> path(Setting setting) {
        return find(setting).map(text -> pathIn(setting, text));
    }

    /** Returns the folder of a {@code storeUrl} that names a journal. */
    public Optional<Path> journalFolder() {
        return find(Setting.STORE_URL)
                .flatMap(StoreUrl::journalFolderIn)
                .map(folder -> pathIn(Setting.STORE_URL, folder));
    }

    private static Path pathIn(Setting setting, String text) {
        try {
            if (!text.isEmpty()) {
                return Path.of(text).toAbsolutePath().normalize();
            }
        } catch (InvalidPathException e) {
            throw new SettingException("Setting %s names no folder: %s.".formatted(setting.key(), e.getReason()));
        }
        throw new SettingException("Setting %s names no folder. Write journal:DIR.".formatted(setting.key()));
    }

    public Duration millis(Setting setting) {
        return Duration.ofMillis(number(setting));
    }

    public boolean flag(Setting setting) {
        return Boolean.parseBoolean(text(setting));
    }

    public List<String> list(Setting setting) {
        return find(setting).map(text -> List.of(text.split(","))).orElse(List.of());
    }

    /** Says whether both come to the same value, however each has written it. */
    public boolean agreesWith(Settings other, Setting setting) {
        return find(setting).map(setting::clean).equals(other.find(setting).map(setting::clean));
    }

    public boolean isEmpty() {
        return given.isEmpty() && stores.isEmpty();
    }

    public boolean namesStore() {
        return namesOwnStore() || !stores.isEmpty();
    }

    boolean namesOwnStore() {
        return given.containsKey(Setting.STORE_URL) || given.containsKey(Setting.DATA_SOURCE_JNDI_NAME);
    }

    /** Returns a short name that differs between Stores, or sets of them, and gives no password away. */
    public String storeDigest() {
        List<Setting> place =
                List.of(Setting.STORE_URL, Setting.STORE_USER, Setting.DATA_SOURCE_JNDI_NAME, Setting.TABLE_PREFIX);
        String where = ofEachStore().stream()
                .flatMap(store -> place.stream().map(store::find))
                .map(value -> value.orElse("").replaceAll("(?i)(password|pwd)=[^&;]*", ""))
                .collect(Collectors.joining("\n"));
        return UUID.nameUUIDFromBytes(where.getBytes(StandardCharsets.UTF_8))
                .toString()
                .substring(0, 8);
    }

    /** Names the Store for a log or an error, leaving out every part of a URL that may hold a password. */
    public String describeStore() {
        return storeName.isEmpty() ? describePlace() : "store '%s' (%s)".formatted(storeName, describePlace());
    }

    /** Like {@link #describeStore}, without the name. */
    public String describePlace() {
        if (givenDataSource().isPresent()) {
            return "the given DataSource";
        }
        String url = given.get(Setting.STORE_URL);
        return url == null
                ? "dataSourceJndiName " + text(Setting.DATA_SOURCE_JNDI_NAME)
                : "storeUrl " + StoreUrl.shown(url);
    }
}
