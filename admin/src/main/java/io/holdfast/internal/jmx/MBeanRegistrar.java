package io.holdfast.internal.jmx;

import static java.util.Objects.requireNonNull;
import static javax.management.ObjectName.quote;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.runtime.NodeObserver;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.work.Background;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.ObjectName;

/** Keeps the MBeans of one node in the platform's MBean server, from its start to its stop. */
public final class MBeanRegistrar {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final int MAX_DESTINATIONS = 10_000;

    /** Limited, because the thread that registers MBeans also reads messages for consumers. */
    private static final int CHANGES_AT_ONCE = 200;

    private final Node node;
    private final Map<Broker, OfStore> stores = new HashMap<>();
    private final Set<ObjectName> registered = new HashSet<>();
    private boolean stopped;

    private MBeanRegistrar(Node node) {
        this.node = node;
    }

    /** Gives every node its MBeans. */
    public static final class Observer implements NodeObserver {
        @Override
        public Runnable started(Node node) {
            MBeanRegistrar beans = new MBeanRegistrar(node);
            beans.refresh();
            node.brokers().timer().repeat(PERIOD, beans::refresh);
            return beans::stop;
        }
    }

    private synchronized void refresh() {
        if (!stopped) {

            for (Broker broker : node.brokers().all()) {
                stores.computeIfAbsent(broker, OfStore::new).refreshDestinations();
            }
        }
    }

    private void stop() {
        List<OfStore> last;
        synchronized (this) {
            stopped = true;
            List.copyOf(registered).forEach(this::unregister);
            last = List.copyOf(stores.values());
        }
        for (OfStore store : last) {
            // Not on the caller's thread, which may be inside a transaction, or be interrupted.
            CompletableFuture<Boolean> closing = store.broker.read(open -> {
                store.bean.close();
                return true;
            });
            Background.whenDone(closing, (closed, notRun) -> {
                if (notRun != null) {
                    store.bean.stop();
                }
            });
        }
    }

    private final class OfStore {
        final Broker broker;
        final StoreBean bean;
        private final String properties;
        private final Map<DestinationName, Optional<ObjectName>> destinations = new HashMap<>();

        OfStore(Broker broker) {
            this.broker = broker;
            this.bean = new StoreBean(broker, node.scheduler(), node.settings());
            this.properties = "name=" + quote(broker.nodeName()) + ",store="
                    + broker.settings().storeDigest()
                    + (broker.storeName().isEmpty() ? "" : ",storeName=" + broker.storeName());
            if (!broker.storeName().contains("/")) {
                register("Node," + properties, new NodeBean(broker));
            }
            register("Store," + properties, bean);
        }

        void refreshDestinations() {
            Map<DestinationName, Optional<Subscription>> wanted =
                    broker.master().map(master -> master.epoch().destinations()).orElse(Map.of());
            destinations.keySet().stream()
                    .filter(name -> !wanted.containsKey(name))
                    .limit(CHANGES_AT_ONCE)
                    .toList()
                    .forEach(name ->
                            requireNonNull(destinations.remove(name)).ifPresent(MBeanRegistrar.this::unregister));
            List<DestinationName> added = wanted.keySet().stream()
                    .filter(name -> !destinations.containsKey(name))
                    .limit(Math.min(CHANGES_AT_ONCE, MAX_DESTINATIONS - destinations.size()))
                    .toList();
            for (DestinationName name : added) {
                String id = identify(name, requireNonNull(wanted.get(name)));
                destinations.put(
                        name, register("Destination," + properties + "," + id, new DestinationBean(bean, name)));
            }
        }
    }

    private static String identify(DestinationName queue, Optional<Subscription> owner) {
        if (owner.isEmpty()) {
            return "queue=" + quote(queue.name());
        }
        Subscription.Key key = owner.get().key();
        return "topic=%s,clientId=%s,subscription=%s"
                .formatted(quote(owner.get().topic().name()), quote(key.clientId()), quote(key.name()));
    }

    private Optional<ObjectName> register(String typeAndProperties, Object bean) {
        try {
            ObjectName name = new ObjectName("io.holdfast:type=" + typeAndProperties);
            ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
            registered.add(name);
            return Optional.of(name);
        } catch (JMException | RuntimeException e) {
            String problem = "The MBean %s could not be registered: %s".formatted(typeAndProperties, e);
            LOG.log(Level.WARNING, Text.printable(problem));
            return Optional.empty();
        }
    }

    private void unregister(ObjectName name) {
        try {
            registered.remove(name);
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        } catch (JMException | RuntimeException e) {
            LOG.log(Level.DEBUG, "An MBean had gone already", e);
        }
    }
}
