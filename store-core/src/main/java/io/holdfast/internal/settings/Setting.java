package io.holdfast.internal.settings;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting, with its default and its form. ra.xml and docs/settings.md are tested against this list. */
public enum Setting {
    STORE_URL("storeUrl", null, Form.text(4000)),
    STORE_USER("storeUser", null, Form.text(1000)),
    STORE_PASSWORD("storePassword", null, Form.SECRET),
    DATA_SOURCE_JNDI_NAME("dataSourceJndiName", null, Form.text(1000)),
    DIALECT("dialect", null, Form.text(100)),
    TABLE_PREFIX("tablePrefix", "HF_", Form.TABLE_PREFIX),
    CREATE_TABLES_ON_STARTUP("createTablesOnStartup", "true", Form.FLAG),
    NODE_NAME("nodeName", null, Form.text(100)),
    LEASE_MILLIS("leaseMillis", "10000", Form.number(500, 3_600_000)),
    FAST_TAKEOVER("fastTakeover", "true", Form.FLAG),
    LOCKER("locker", null, Form.text(1000)),
    SPREAD_LEASES("spreadLeases", "false", Form.FLAG),
    CALL_TIMEOUT_MILLIS("callTimeoutMillis", "15000", Form.number(100, 600_000)),
    CLIENT_ID("clientId", null, Form.text(255)),
    TRUSTED_PACKAGES("trustedPackages", null, Form.PACKAGES),
    MAX_DELIVERIES("maxDeliveries", "10", Form.number(1, 1_000_000)),
    IMMEDIATE_REDELIVERIES("immediateRedeliveries", "2", Form.number(0, 1_000_000)),
    REDELIVERY_DELAY_MILLIS("redeliveryDelayMillis", "250", Form.number(0, 86_400_000)),
    MAX_REDELIVERY_DELAY_MILLIS("maxRedeliveryDelayMillis", "16000", Form.number(0, 86_400_000)),
    DEAD_LETTER_QUEUE("deadLetterQueue", "DLQ", Form.QUEUE_NAME),
    EXPIRY_QUEUE("expiryQueue", null, Form.QUEUE_NAME),
    DEDUP_WINDOW_MILLIS("dedupWindowMillis", "600000", Form.number(100, 2_000_000_000)),
    MEMORY_LIMIT("memoryLimit", "64MiB", Form.size(64 << 10, 1L << 40)),
    STORE_LIMIT("storeLimit", null, Form.size(64 << 10, 1L << 50)),
    TEMP_LIMIT("tempLimit", "1GiB", Form.size(0, 1L << 50)),
    TEMP_DIRECTORY("tempDirectory", null, Form.text(4000)),
    LIMIT_WAIT_MILLIS("limitWaitMillis", "5000", Form.number(0, 600_000)),
    DISK_CHECK_MILLIS("diskCheckMillis", "5000", Form.number(50, 86_400_000)),
    SLOW_ACCESS_MILLIS("slowAccessMillis", null, Form.number(0, 86_400_000)),
    BATCH_MESSAGES("batchMessages", null, Form.number(1, 1_000_000)),
    BATCH_MILLIS("batchMillis", "0", Form.number(0, 10_000)),
    JOURNAL_DIRECTORY("journalDirectory", null, Form.text(4000)),
    SEGMENT_BYTES("segmentBytes", "32MiB", Form.size(64 << 10, 512 << 20)),
    SYNC("sync", "true", Form.FLAG),
    CHECKPOINT_MILLIS("checkpointMillis", "5000", Form.number(50, 3_600_000)),
    INDEX_CACHE_BYTES("indexCacheBytes", "16MiB", Form.size(1 << 20, 64L << 30)),
    ARCHIVE_DIRECTORY("archiveDirectory", null, Form.text(4000)),
    USERS("users", null, Form.LOGINS),
    MAX_MESSAGE_BYTES("maxMessageBytes", "64MiB", Form.size(1024, 1 << 30)),
    CONFIG_FILE("configFile", null, Form.text(4000));

    private final String key;
    private final @Nullable String defaultValue;

    @SuppressWarnings("ImmutableEnumChecker") // A record of an enum and two numbers.
    private final Form form;

    Setting(String key, @Nullable String defaultValue, Form form) {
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

    Form form() {
        return form;
    }
}
