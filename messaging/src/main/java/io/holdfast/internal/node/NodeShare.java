package io.holdfast.internal.node;

import io.holdfast.internal.jmx.Beans;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One user's share of a node. Users of one store under one name share a node, which stops with the last of them. */
public final class NodeShare implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final List<Setting> IDENTITY = List.of(
            Setting.STORE_URL,
            Setting.STORE_USER,
            Setting.STORE_PASSWORD,
            Setting.DATA_SOURCE_JNDI_NAME,
            Setting.TABLE_PREFIX,
            Setting.NODE_NAME);
    /** What each user may set for itself. The first decides the rest. */
    private static final Set<Setting> OWN = Set.of(
            Setting.CLIENT_ID, Setting.USERS, Setting.TRUSTED_PACKAGES, Setting.MAX_MESSAGE_BYTES, Setting.CONFIG_FILE);

    private static final Map<List<Optional<String>>, Running> RUNNING = new HashMap<>();

    private static final class Running {
        final Node node;
        final ResourceManager resourceManager;
        final Beans beans;
        int shares;

        Running(Node node) {
            this.node = node;
            this.resourceManager = new ResourceManager(node);
            this.beans = Beans.start(node.brokers(), node.scheduler(), node.settings());
        }
    }

    private final List<Optional<String>> identity;
    private final Running running;
    private boolean closed;

    private NodeShare(List<Optional<String>> identity, Running running) {
        this.identity = identity;
        this.running = running;
    }

    /** Returns at once. The scheduler is used only if the node is not running yet. */
    public static NodeShare open(Settings given, Scheduler scheduler) {
        Settings settings = given.orElse(Setting.NODE_NAME, HostName::get);
        List<Optional<String>> identity = settings.ofEachStore().stream()
                .flatMap(store -> IDENTITY.stream().map(store::find))
                .toList();
        synchronized (RUNNING) {
            Running running = RUNNING.get(identity);
            if (running == null) {
                running = new Running(new Node(settings, scheduler));

                RUNNING.put(identity, running);
            }
            warnOfIgnored(settings, running.node);
            running.shares++;
            return new NodeShare(identity, running);
        }
    }

    private static void warnOfIgnored(Settings wanted, Node node) {
        for (Setting setting : Setting.values()) {
            if (!OWN.contains(setting) && !IDENTITY.contains(setting) && !wanted.agreesWith(node.settings(), setting)) {
                LOG.log(
                        Level.WARNING,
                        "Holdfast node '%s' is running already with %s=%s, which stays in force; %s is ignored"
                                .formatted(
                                        node.name(),
                                        setting.key(),
                                        node.settings().find(setting).orElse(""),
                                        wanted.find(setting).orElse("the default")));
            }
        }
    }

    public Node node() {
        return running.node;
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
            running.beans.stop();
        }
        running.node.stop();
    }
}
