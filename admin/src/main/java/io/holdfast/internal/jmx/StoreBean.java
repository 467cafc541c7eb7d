package io.holdfast.internal.jmx;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.BranchAdmin;
import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.Outcome;
import io.holdfast.internal.admin.Sampler;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.admin.TemporaryMaster;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Works on a thread of the node, since the caller's thread may be inside a transaction. */
final class StoreBean implements StoreMXBean {
    private static final int MAX_BRANCHES = 1000;

    private final Broker broker;
    private final Scheduler scheduler;
    private final StoreAdmin admin;
    private final Sampler<Map<String, DestinationInfo>> destinations;
    private final Sampler<BranchAdmin.Doubt> doubt;
    private final Sampler<MetricsReport> report;
    private final Sampler<MetricsReport> mastersReport;

    StoreBean(Broker broker, Scheduler scheduler, Settings all) {
        this.broker = broker;
        this.scheduler = scheduler;
        this.admin = new StoreAdmin(broker.settings(), broker.store(), scheduler, TemporaryMaster.NONE, all);
        this.destinations = Sampler.costly(
                () -> call(store -> store.destinations(broker.master()
                                .map(LocalMaster::report)
                                .or(store::report)
                                .orElse(MetricsReport.NONE)))
                        .stream()
                        .collect(Collectors.toMap(
                                DestinationInfo::key, info -> info, (first, second) -> first, LinkedHashMap::new)),
                Runnable::run,
                scheduler::nanoTime);
        this.doubt = Sampler.cheap(() -> call(store -> store.branches().doubt()), Runnable::run, scheduler::nanoTime);
        this.report = Sampler.cheap(
                () -> broker.master().map(LocalMaster::report).orElse(MetricsReport.NONE),
                Runnable::run,
                scheduler::nanoTime);
        this.mastersReport = Sampler.cheap(
                () -> call(
                        store -> store.report().orElseThrow(() -> new IllegalStateException("No master has answered"))),
                Runnable::run,
                scheduler::nanoTime);
    }

    /** A failure is thrown without its cause, since a remote client may lack the cause's class. */
    <T> T call(Function<StoreAdmin, T> work) {
        Role role = broker.status().role();
        if (role != Role.MASTER && role != Role.STANDBY) {
            throw new IllegalStateException(broker.status().summary());
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        scheduler.runner("admin").start(() -> {
            try {
                result.complete(work.apply(admin));
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(
                        new IllegalStateException(requireNonNullElse(e.getMessage(), e.toString())));
            }
            return Worker.DONE;
        });
        try {
            return result.join();
        } catch (CompletionException e) {
            throw (IllegalStateException) requireNonNull(e.getCause());
        }
    }

    <T> T change(Function<StoreAdmin, T> work) {
        try {
            return call(work);
        } finally {
            destinations.outdate();
            doubt.outdate();
        }
    }

    Optional<DestinationInfo> infoOf(DestinationName name) {
        return Optional.ofNullable(destinations.get().get(name.key()));
    }

    MetricsReport report() {
        return report.get();
    }

    void close() {
        admin.close();
    }

    /** Like {@link #close}, but does not touch the Store. */
    void stop() {
        admin.master().stop();
    }

    @Override
    public StoreStatus getStatus() {
        return call(StoreAdmin::status);
    }

    @Override
    public long getDepth() {
        return destinations().stream().mapToLong(DestinationInfo::depth).sum();
    }

    @Override
    public long getCountAgeMillis() {
        destinations.get();
        return destinations.reading().ageMillis();
    }

    @Override
    public long getOldestAgeMillis() {
        return destinations().stream()
                .mapToLong(DestinationInfo::oldestAgeMillis)
                .max()
                .orElse(0);
    }

    @Override
    public int getBranchesInDoubt() {
        return doubt.get().branches();
    }

    @Override
    public long getOldestInDoubtMillis() {
        return doubt.get().oldestAgeMillis();
    }

    @Override
    public long getBatches() {
        return report().batches();
    }

    @Override
    public double getBatchesPerSecond() {
        return report().batchesPerSecond();
    }

    @Override
    public double getBatchSize() {
        return report().batchSize();
    }

    @Override
    public double getCommitMillis() {
        return report().commitMillis();
    }

    @Override
    public List<DestinationInfo> destinations() {
        return List.copyOf(destinations.get().values());
    }

    @Override
    public long getDeadLetters() {
        Set<String> queues = admin.all().queuesForDeadLetters();
        return destinations().stream()
                .filter(info -> info.isQueue() && queues.contains(info.name()))
                .mapToLong(DestinationInfo::depth)
                .sum();
    }

    @Override
    public List<ConsumersInfo> consumers(String key) {
        return ConsumersInfo.of(
                broker.master().isPresent() ? report() : mastersReport.get(), DestinationName.ofKey(key));
    }

    private DestinationBean destination(String key) {
        return new DestinationBean(this, DestinationName.ofKey(key));
    }

    @Override
    public List<MessageInfo> browse(String key, String selector, int limit) {
        return destination(key).browse(selector, limit);
    }

    @Override
    public Outcome retry(String key, String selector) {
        return destination(key).retry(selector);
    }

    @Override
    public Outcome delete(String key, String selector) {
        return destination(key).delete(selector);
    }

    @Override
    public void setPaused(String key, boolean paused) {
        destination(key).setPaused(paused);
    }

    @Override
    public List<BranchInfo> branches() {
        return call(store -> store.branches().list(MAX_BRANCHES));
    }

    @Override
    public BranchInfo commitBranch(String xid) {
        return change(store -> store.branches().decide(xid, true));
    }

    @Override
    public BranchInfo rollBackBranch(String xid) {
        return change(store -> store.branches().decide(xid, false));
    }

    @Override
    public BranchInfo forgetBranch(String xid) {
        return change(store -> store.branches().forget(xid));
    }

    @Override
    public String handOver() {
        return change(store -> store.beginHandOver().get().master());
    }
}
