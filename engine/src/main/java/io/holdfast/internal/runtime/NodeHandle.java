package io.holdfast.internal.runtime;

import io.holdfast.internal.limit.SlowAccess;
import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.multistore.Relocation;
import io.holdfast.internal.multistore.SeveralStores;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.SingleStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.SharedThreads;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.internal.xa.ResourceManager;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** One user's share of a node. Users of one store under one name share a node, which stops with the last of them. */
public final class NodeHandle implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final List<Setting> IDENTITY = List.of(
            Setting.STORE_URL,
            Setting.STORE_USER,
            Setting.STORE_PASSWORD,
            Setting.DATA_SOURCE_JNDI_NAME,
            Setting.TABLE_PREFIX,
            Setting.NODE_NAME);
    /** What each user may set for itself. The first user decides the other settings. */
    private static final Set<Setting> OWN = Set.of(
            Setting.CLIENT_ID, Setting.USERS, Setting.TRUSTED_PACKAGES, Setting.MAX_MESSAGE_BYTES, Setting.CONFIG_FILE);

    private static final Map<List<Optional<String>>, Running> RUNNING = new HashMap<>();

    private static final class Running {
        final Node node;
        final ResourceManager resourceManager;
        final List<Runnable> beforeStop;
        int shares;

        Running(Node node) {
            this.node = node;
            this.resourceManager = new ResourceManager(node);
            this.beforeStop = ServiceLoader.load(NodeObserver.class, NodeObserver.class.getClassLoader()).stream()
                    .map(observer -> observer.get().started(node))
                    .toList();
        }
    }

    private final List<Optional<String>> identity;
    private final Running running;
    private boolean closed;

    private NodeHandle(List<Optional<String>> identity, Running running) {
        this.identity = identity;
        this.running = running;
    }

    /** Returns at once. The scheduler is used only if the node is not running yet. */
    public static NodeHandle open(Settings settings, Scheduler scheduler) {
        return open(settings, scheduler, Maintenance.FULL, UnaryOperator.identity());
    }

    /** Opens a node that only stands in for the servers while a command runs. */
    public static NodeHandle openForCommand(Settings settings) {
        return open(settings, ThreadScheduler.onDaemonThreads(), Maintenance.NONE, NodeHandle::withoutAbsentJournal);
    }

    /** A command on another machine must not make the database wait for a journal that no server has. */
    private static Settings withoutAbsentJournal(Settings store) {
        Path folder = store.path(Setting.JOURNAL_DIRECTORY).orElse(null);
        return folder == null || Files.isDirectory(folder) ? store : store.without(Setting.JOURNAL_DIRECTORY);
    }

    private static NodeHandle open(
            Settings given, Scheduler scheduler, Maintenance maintenance, UnaryOperator<Settings> ofStore) {
        Settings settings = given.orElse(Setting.NODE_NAME, ProcessName::get);
        List<Optional<String>> identity = settings.ofEachStore().stream()
                .flatMap(store -> IDENTITY.stream().map(store::find))
                .toList();
        synchronized (RUNNING) {
            Running running = RUNNING.get(identity);
            if (running == null) {
                Function<Settings, Store> stores = own -> StoreProvider.storeFor(ofStore.apply(own));
                Brokers brokers = settings.stores().isEmpty()
                        ? SingleStore.start(
                                stores.apply(settings), settings, SlowAccess.around(scheduler, settings), maintenance)
                        : SeveralStores.start(settings, new SharedThreads(scheduler), maintenance, stores);
                running = new Running(new Node(settings, scheduler, brokers));

                RUNNING.put(identity, running);
            }
            warnOfIgnored(settings, running.node);
            running.shares++;
            return new NodeHandle(identity, running);
        }
    }

    private static void warnOfIgnored(Settings wanted, Node node) {
        for (Setting setting : Setting.values()) {
            if (!OWN.contains(setting) && !IDENTITY.contains(setting) && !wanted.agreesWith(node.settings(), setting)) {
                String kept = node.settings().find(setting).orElse("");
                String ignored = wanted.find(setting).orElse("the default");
                LOG.log(
                        Level.WARNING,
                        "Holdfast node '%s' is running already with %s=%s, which stays in force; %s is ignored"
                                .formatted(node.name(), setting.key(), kept, ignored));
            }
        }
    }

    public Node node() {
        return running.node;
    }

    public Relocation relocation() {
        if (!(node().brokers() instanceof SeveralStores several)) {
            throw new SettingException("This needs several stores, and the settings have no stores.NAME.*.");
        }
        return several.relocation(node());
    }

    public ResourceManager resourceManager() {
        return running.resourceManager;
    }

    @Override
    public void close() {
        synchronized (RUNNING) {
            if (closed) {
                return;
            }
            closed = true;
            if (--running.shares > 0) {
                return;
            }
            RUNNING.remove(identity);
            running.beforeStop.forEach(Runnable::run);
        }
        running.node.stop();
    }
}
