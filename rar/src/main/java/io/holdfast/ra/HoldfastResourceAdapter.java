package io.holdfast.ra;

import io.holdfast.internal.ra.Engine;
import io.holdfast.internal.ra.ServerState;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The adapter. Its properties are Holdfast's settings, all as text, so that a wrong value gets Holdfast's own error. */
public final class HoldfastResourceAdapter implements ResourceAdapter {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration START_WAIT = Duration.ofSeconds(5);

    private final Map<String, String> settings = new ConcurrentHashMap<>();
    private final CountDownLatch startEnded = new CountDownLatch(1);
    private volatile @Nullable Engine engine;
    private volatile boolean borrowsEngine;
    private volatile String whyNotRunning = "The Holdfast resource adapter is not running; see the server's log";

    public HoldfastResourceAdapter() {}

    /**
     * Never waits for the database or the lease: a start that blocks would fail the server's boot. Never throws either:
     * WildFly would leave the factory registered for recovery, where after a reload its unloaded classes end the
     * server's one recovery thread. So a failure is logged, and given to whoever uses the adapter.
     */
    @Override
    public void start(BootstrapContext context) {
        try {
            borrowsEngine = settings.isEmpty() && ServerState.isStartingADefinedResource();
            if (!borrowsEngine) {
                engine = Engine.start(Settings.of(settings), context);
            }
        } catch (SettingException | UncheckedIOException | RejectedExecutionException e) {
            refuseToRun(e.getMessage());
        } catch (LinkageError | ServiceConfigurationError e) {
            refuseToRun("A class does not load. If it is a dialect, put its jar inside holdfast.rar and in no module: "
                    + e);
        } finally {
            startEnded.countDown();
        }
    }

    private void refuseToRun(@Nullable String reason) {
        whyNotRunning = "Holdfast cannot start. " + reason;
        LOG.log(Level.ERROR, whyNotRunning);
    }

    @Override
    public void stop() {
        Engine running = engine;
        if (running != null) {
            running.stop();
        }
    }

    private @Nullable Engine running() {
        return borrowsEngine ? Engine.installed().orElse(null) : engine;
    }

    /** The first recovery scan can come while {@link #start} is still running. */
    Engine engine() throws ResourceException {
        try {
            if (engine == null && !startEnded.await(START_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new ResourceException("The Holdfast resource adapter has not been started");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Engine running = running();
        if (running == null) {
            throw new ResourceException(whyNotRunning);
        }
        return running;
    }

    @Override
    public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec) throws ResourceException {
        if (!(spec instanceof HoldfastActivationSpec ours)) {
            throw new NotSupportedException(
                    "Not a Holdfast activation spec: " + spec.getClass().getName());
        }
        if (startEnded.getCount() == 0 && engine == null && !borrowsEngine) {
            // WildFly exits if an activation throws during its boot, and takes every other application with it.
            LOG.log(Level.WARNING, "A message-driven bean will get no messages. " + whyNotRunning);
            return;
        }
        try {
            Engine running = engine();
            running.inflow()
                    .activate(factory, spec, ours.properties().resolve(running.client(), factory.getEndpointClass()));
        } catch (InvalidPropertyException e) {
            if (!ServerState.isBooting()) {
                throw e;
            }
            String bean = factory.getEndpointClass().getName();
            LOG.log(Level.ERROR, "Message-driven bean %s will get no messages. %s".formatted(bean, e.getMessage()));
        }
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {
        Engine running = running();
        if (running != null) {
            running.inflow().deactivate(factory, spec);
        }
    }

    /** One resource serves every spec, since any resource lists all of the store's branches. */
    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
        Engine running = engine();
        return new XAResource[] {running.wrap(running.newXaResource())};
    }

    private void set(Setting setting, @Nullable String value) {
        if (value == null) {
            settings.remove(setting.key());
        } else {
            settings.put(setting.key(), value);
        }
    }

    public void setStoreUrl(@Nullable String value) {
        set(Setting.STORE_URL, value);
    }

    public void setStoreUser(@Nullable String value) {
        set(Setting.STORE_USER, value);
    }

    public void setStorePassword(@Nullable String value) {
        set(Setting.STORE_PASSWORD, value);
    }

    public void setDataSourceJndiName(@Nullable String value) {
        set(Setting.DATA_SOURCE_JNDI_NAME, value);
    }

    public void setJoinDataSource(@Nullable String value) {
        set(Setting.JOIN_DATA_SOURCE, value);
    }

    public void setDialect(@Nullable String value) {
        set(Setting.DIALECT, value);
    }

    public void setTablePrefix(@Nullable String value) {
        set(Setting.TABLE_PREFIX, value);
    }

    public void setCreateTablesOnStartup(@Nullable String value) {
        set(Setting.CREATE_TABLES_ON_STARTUP, value);
    }

    public void setNodeName(@Nullable String value) {
        set(Setting.NODE_NAME, value);
    }

    public void setLeaseMillis(@Nullable String value) {
        set(Setting.LEASE_MILLIS, value);
    }

    public void setFastTakeover(@Nullable String value) {
        set(Setting.FAST_TAKEOVER, value);
    }

    public void setCanBeMaster(@Nullable String value) {
        set(Setting.CAN_BE_MASTER, value);
    }

    public void setStandbyConsumes(@Nullable String value) {
        set(Setting.STANDBY_CONSUMES, value);
    }

    public void setSpreadLeases(@Nullable String value) {
        set(Setting.SPREAD_LEASES, value);
    }

    public void setLocker(@Nullable String value) {
        set(Setting.LOCKER, value);
    }

    public void setCallTimeoutMillis(@Nullable String value) {
        set(Setting.CALL_TIMEOUT_MILLIS, value);
    }

    public void setClientId(@Nullable String value) {
        set(Setting.CLIENT_ID, value);
    }

    public void setTrustedPackages(@Nullable String value) {
        set(Setting.TRUSTED_PACKAGES, value);
    }

    public void setMaxDeliveries(@Nullable String value) {
        set(Setting.MAX_DELIVERIES, value);
    }

    public void setImmediateRedeliveries(@Nullable String value) {
        set(Setting.IMMEDIATE_REDELIVERIES, value);
    }

    public void setRedeliveryDelayMillis(@Nullable String value) {
        set(Setting.REDELIVERY_DELAY_MILLIS, value);
    }

    public void setMaxRedeliveryDelayMillis(@Nullable String value) {
        set(Setting.MAX_REDELIVERY_DELAY_MILLIS, value);
    }

    public void setDeadLetterQueue(@Nullable String value) {
        set(Setting.DEAD_LETTER_QUEUE, value);
    }

    public void setExpiryQueue(@Nullable String value) {
        set(Setting.EXPIRY_QUEUE, value);
    }

    public void setDedupWindowMillis(@Nullable String value) {
        set(Setting.DEDUP_WINDOW_MILLIS, value);
    }

    public void setExclusive(@Nullable String value) {
        set(Setting.EXCLUSIVE, value);
    }

    public void setMemoryLimit(@Nullable String value) {
        set(Setting.MEMORY_LIMIT, value);
    }

    public void setStoreLimit(@Nullable String value) {
        set(Setting.STORE_LIMIT, value);
    }

    public void setTempLimit(@Nullable String value) {
        set(Setting.TEMP_LIMIT, value);
    }

    public void setTempDirectory(@Nullable String value) {
        set(Setting.TEMP_DIRECTORY, value);
    }

    public void setLimitWaitMillis(@Nullable String value) {
        set(Setting.LIMIT_WAIT_MILLIS, value);
    }

    public void setDiskCheckMillis(@Nullable String value) {
        set(Setting.DISK_CHECK_MILLIS, value);
    }

    public void setSlowAccessMillis(@Nullable String value) {
        set(Setting.SLOW_ACCESS_MILLIS, value);
    }

    public void setBatchMessages(@Nullable String value) {
        set(Setting.BATCH_MESSAGES, value);
    }

    public void setBatchMillis(@Nullable String value) {
        set(Setting.BATCH_MILLIS, value);
    }

    public void setJournalDirectory(@Nullable String value) {
        set(Setting.JOURNAL_DIRECTORY, value);
    }

    public void setSegmentBytes(@Nullable String value) {
        set(Setting.SEGMENT_BYTES, value);
    }

    public void setSync(@Nullable String value) {
        set(Setting.SYNC, value);
    }

    public void setCheckpointMillis(@Nullable String value) {
        set(Setting.CHECKPOINT_MILLIS, value);
    }

    public void setIndexCacheBytes(@Nullable String value) {
        set(Setting.INDEX_CACHE_BYTES, value);
    }

    public void setArchiveDirectory(@Nullable String value) {
        set(Setting.ARCHIVE_DIRECTORY, value);
    }

    public void setUsers(@Nullable String value) {
        set(Setting.USERS, value);
    }

    public void setMaxMessageBytes(@Nullable String value) {
        set(Setting.MAX_MESSAGE_BYTES, value);
    }

    public void setConfigFile(@Nullable String value) {
        set(Setting.CONFIG_FILE, value);
    }

    public void setPolicies(@Nullable String value) {
        set(Setting.POLICIES, value);
    }

    /** The specification asks for this override. Two adapters are never the same, since each runs an engine. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
