package io.holdfast.internal.settings;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting, with its default and its form. ra.xml and docs/reference/settings.md are tested against this list. */
public enum Setting {
    STORE_URL("storeUrl", null, ValueFormat.text(4000)),
    STORE_USER("storeUser", null, ValueFormat.text(1000)),
    STORE_PASSWORD("storePassword", null, ValueFormat.SECRET),
    DATA_SOURCE_JNDI_NAME("dataSourceJndiName", null, ValueFormat.text(1000)),
    JOIN_DATA_SOURCE("joinDataSource", null, ValueFormat.text(1000)),
    DIALECT("dialect", null, ValueFormat.text(100)),
    TABLE_PREFIX("tablePrefix", "HF_", ValueFormat.TABLE_PREFIX),
    CREATE_TABLES_ON_STARTUP("createTablesOnStartup", "true", ValueFormat.FLAG),
    NODE_NAME("nodeName", null, ValueFormat.text(100)),
    LEASE_MILLIS("leaseMillis", "10000", ValueFormat.number(500, 3_600_000)),
    FAST_TAKEOVER("fastTakeover", "true", ValueFormat.FLAG),
    CAN_BE_MASTER("canBeMaster", "true", ValueFormat.FLAG),
    STANDBY_CONSUMES("standbyConsumes", "true", ValueFormat.FLAG),
    LOCKER("locker", null, ValueFormat.text(1000)),
    SPREAD_LEASES("spreadLeases", "false", ValueFormat.FLAG),
    CALL_TIMEOUT_MILLIS("callTimeoutMillis", "15000", ValueFormat.number(100, 600_000)),
    CLIENT_ID("clientId", null, ValueFormat.text(255)),
    TRUSTED_PACKAGES("trustedPackages", null, ValueFormat.PACKAGES),
    MAX_DELIVERIES("maxDeliveries", "10", ValueFormat.number(1, 1_000_000)),
    IMMEDIATE_REDELIVERIES("immediateRedeliveries", "2", ValueFormat.number(0, 1_000_000)),
    REDELIVERY_DELAY_MILLIS("redeliveryDelayMillis", "250", ValueFormat.number(0, 86_400_000)),
    MAX_REDELIVERY_DELAY_MILLIS("maxRedeliveryDelayMillis", "16000", ValueFormat.number(0, 86_400_000)),
    DEAD_LETTER_QUEUE("deadLetterQueue", "DLQ", ValueFormat.QUEUE_NAME),
    EXPIRY_QUEUE("expiryQueue", null, ValueFormat.QUEUE_NAME),
    DEDUP_WINDOW_MILLIS("dedupWindowMillis", "600000", ValueFormat.number(100, 2_000_000_000)),
    EXCLUSIVE("exclusive", "false", ValueFormat.FLAG),
    MEMORY_LIMIT("memoryLimit", "64MiB", ValueFormat.size(64 << 10, 1L << 40)),
    STORE_LIMIT("storeLimit", null, ValueFormat.size(64 << 10, 1L << 50)),
    TEMP_LIMIT("tempLimit", "1GiB", ValueFormat.size(0, 1L << 50)),
    TEMP_DIRECTORY("tempDirectory", null, ValueFormat.text(4000)),
    LIMIT_WAIT_MILLIS("limitWaitMillis", "5000", ValueFormat.number(0, 600_000)),
    DISK_CHECK_MILLIS("diskCheckMillis", "5000", ValueFormat.number(50, 86_400_000)),
    SLOW_ACCESS_MILLIS("slowAccessMillis", null, ValueFormat.number(0, 86_400_000)),
    BATCH_MESSAGES("batchMessages", null, ValueFormat.number(1, 1_000_000)),
    BATCH_MILLIS("batchMillis", "0", ValueFormat.number(0, 10_000)),
    JOURNAL_DIRECTORY("journalDirectory", null, ValueFormat.text(4000)),
    SEGMENT_BYTES("segmentBytes", "32MiB", ValueFormat.size(64 << 10, 512 << 20)),
    SYNC("sync", "true", ValueFormat.FLAG),
    CHECKPOINT_MILLIS("checkpointMillis", "5000", ValueFormat.number(50, 3_600_000)),
    INDEX_CACHE_BYTES("indexCacheBytes", "16MiB", ValueFormat.size(1 << 20, 64L << 30)),
    ARCHIVE_DIRECTORY("archiveDirectory", null, ValueFormat.text(4000)),
    USERS("users", null, ValueFormat.LOGINS),
    MAX_MESSAGE_BYTES("maxMessageBytes", "64MiB", ValueFormat.size(1024, 1 << 30)),
    CONFIG_FILE("configFile", null, ValueFormat.text(4000)),
    POLICIES("policies", null, ValueFormat.text(100_000));

    private final String key;
    private final @Nullable String defaultValue;

    @SuppressWarnings("ImmutableEnumChecker") // A record of an enum and two numbers.
    private final ValueFormat form;

    Setting(String key, @Nullable String defaultValue, ValueFormat form) {
        this.key = key;
        this.defaultValue = defaultValue;
        this.form = form;
    }

    /** Finds a setting by its key, in any letter case. */
    public static Setting named(String key) {
        for (Setting setting : values()) {
            if (setting.key.equalsIgnoreCase(key.strip())) {
                return setting;
            }
        }
        // A line that lacks its '=' arrives as a key, and the rest of it may be a password.
        String shown = key.strip().split("[^\\p{L}\\p{N}._-]", 2)[0];
        throw new SettingException("Unknown setting '%s'. The settings are: %s, policies.*, statements.*, stores.*."
                .formatted(shown, Stream.of(values()).map(Setting::key).collect(Collectors.joining(", "))));
    }

    public String key() {
        return key;
    }

    public Optional<String> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** Returns the value in its clean form, which is empty if the setting counts as not given. */
    String clean(String value) {
        return form.clean(key, value);
    }

    ValueFormat form() {
        return form;
    }
}
