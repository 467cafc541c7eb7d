package io.holdfast.spring;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.jmx.StoreMXBean;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Gauges of the node and of each destination. The figures come from the node's MBeans, when a gauge is read. */
final class HoldfastMeters implements MeterBinder, AutoCloseable {
    private static final long REFRESH_SECONDS = 15;
    private static final int MOST_QUEUES = 1000;

    private static final long READING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Node node;
    private final ScheduledExecutorService refresher = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "holdfast-meters");
        thread.setDaemon(true);
        return thread;
    });

    private Map<String, List<DestinationInfo>> byName = Map.of();
    private long readAtNanos = System.nanoTime() - READING_NANOS;

    HoldfastMeters(Node node) {
        this.node = node;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("holdfast.up", () -> node.canSend() ? 1 : 0)
                .description("1 while this node can use its stores")
                .register(registry);
        Gauge.builder(
                        "holdfast.master",
                        () -> node.brokers().all().stream()
                                .filter(broker -> broker.master().isPresent())
                                .count())
                .description("The stores that this node is master of")
                .register(registry);
        Gauge.builder(
                        "holdfast.dead.letters",
                        () -> read(() ->
                                stores().mapToLong(StoreMXBean::getDeadLetters).sum()))
                .description("The messages in the queues for dead and expired messages")
                .register(registry);
        Map<String, List<Meter>> shown = new HashMap<>();
        var unused = refresher.scheduleWithFixedDelay(
                () -> read(() -> refresh(registry, shown)), 1, REFRESH_SECONDS, TimeUnit.SECONDS);
    }

    private int refresh(MeterRegistry registry, Map<String, List<Meter>> shown) {
        Set<String> queues = node.brokers().all().stream()
                .filter(Broker::isInTouch)
                .flatMap(broker -> broker.store().destinations().stream())
                .filter(name -> name.kind() == DestinationName.Kind.QUEUE)
                .map(DestinationName::name)
                .sorted()
                .limit(MOST_QUEUES)
                .collect(Collectors.toSet());
        for (String gone : List.copyOf(shown.keySet())) {
            if (!queues.contains(gone)) {
                requireNonNull(shown.remove(gone)).forEach(registry::remove);
            }
        }
        queues.forEach(queue -> shown.computeIfAbsent(queue, name -> gaugesOf(name, registry)));
        return queues.size();
    }

    private List<Meter> gaugesOf(String queue, MeterRegistry registry) {
        Supplier<Stream<DestinationInfo>> infos = () -> queues().getOrDefault(queue, List.of()).stream();
        return List.of(
                Gauge.builder(
                                "holdfast.queue.depth",
                                () -> read(() -> infos.get()
                                        .mapToLong(DestinationInfo::depth)
                                        .sum()))
                        .description("The stored messages")
                        .tag("queue", queue)
                        .register(registry),
                TimeGauge.builder(
                                "holdfast.queue.oldest",
                                () -> read(() -> infos.get()
                                        .mapToLong(DestinationInfo::oldestAgeMillis)
                                        .max()
                                        .orElse(0)),
                                TimeUnit.MILLISECONDS)
                        .description("The time since the oldest message that is not delayed was sent")
                        .tag("queue", queue)
                        .register(registry));
    }

    /** One scrape reads every gauge, and they share one reading. */
    private synchronized Map<String, List<DestinationInfo>> queues() {
        if (System.nanoTime() - readAtNanos >= READING_NANOS) {
            byName = stores().flatMap(store -> store.destinations().stream())
                    .filter(DestinationInfo::isQueue)
                    .collect(Collectors.groupingBy(DestinationInfo::name));
            readAtNanos = System.nanoTime();
        }
        return byName;
    }

    private Stream<StoreMXBean> stores() {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        return node.brokers().all().stream()
                .flatMap(broker -> server.queryNames(patternOf(broker), null).stream())
                .distinct()
                .map(name -> JMX.newMXBeanProxy(server, name, StoreMXBean.class));
    }

    private static ObjectName patternOf(Broker broker) {
        try {
            return new ObjectName("io.holdfast:type=Store,name=%s,store=%s,*"
                    .formatted(
                            ObjectName.quote(broker.nodeName()),
                            broker.settings().storeDigest()));
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A figure that cannot be read is not a number, so that an outage does not look like an empty queue. */
    private static Number read(Supplier<Number> figure) {
        try {
            return figure.get();
        } catch (IllegalStateException | StoreException unavailable) {
            return Double.NaN;
        }
    }

    @Override
    public void close() {
        refresher.shutdown();
    }
}
