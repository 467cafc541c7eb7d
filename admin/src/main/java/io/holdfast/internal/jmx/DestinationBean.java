package io.holdfast.internal.jmx;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationAdmin;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.Outcome;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.request.MetricsReport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Hands each call on to its store's bean. */
record DestinationBean(StoreBean store, DestinationName name) implements DestinationMXBean {
    private static final int MAX_BROWSED = 1000;
    private static final int MAX_BODY_BYTES = 16 << 10;

    private long figure(ToLongFunction<DestinationInfo> which) {
        return store.infoOf(name).stream().mapToLong(which).sum();
    }

    private MetricsReport.Flow flow() {
        return store.report().flowOf(name);
    }

    private <T> T change(Function<DestinationAdmin, T> work) {
        return store.change(admin -> work.apply(admin.destination(name)));
    }

    @Override
    public long getDepth() {
        return figure(DestinationInfo::depth);
    }

    @Override
    public long getNonPersistent() {
        return store.report().nonPersistent().in(name);
    }

    @Override
    public long getDelayed() {
        return figure(DestinationInfo::delayed);
    }

    @Override
    public long getInDoubt() {
        return figure(DestinationInfo::inDoubt);
    }

    @Override
    public long getOldestAgeMillis() {
        return figure(DestinationInfo::oldestAgeMillis);
    }

    @Override
    public boolean isPaused() {
        return store.infoOf(name).filter(DestinationInfo::paused).isPresent();
    }

    @Override
    public long getArrived() {
        return flow().arrived();
    }

    @Override
    public long getLeft() {
        return flow().left();
    }

    @Override
    public double getArrivedPerSecond() {
        return flow().arrivedPerSecond();
    }

    @Override
    public double getLeftPerSecond() {
        return flow().leftPerSecond();
    }

    @Override
    public int getConsumers() {
        return getByNode().stream().mapToInt(ConsumersInfo::consumers).sum();
    }

    @Override
    public int getInFlight() {
        return getByNode().stream().mapToInt(ConsumersInfo::inFlight).sum();
    }

    @Override
    public List<ConsumersInfo> getByNode() {
        return ConsumersInfo.of(store.report(), name);
    }

    @Override
    public List<MessageInfo> browse(String selector, int limit) {
        if (limit < 1 || limit > MAX_BROWSED) {
            throw new IllegalArgumentException(
                    "The limit is %s; it must be from 1 to %s".formatted(limit, MAX_BROWSED));
        }
        return store.call(admin -> {
            List<MessageInfo> found = new ArrayList<>();
            admin.destination(name).browse(Choice.bySelector(selector), limit, MAX_BODY_BYTES, found::add);
            return found;
        });
    }

    @Override
    public Outcome move(String selector, String queue) {
        return change(source -> source.move(Choice.bySelector(selector), requireNonNullElse(queue, ""), done -> {}));
    }

    @Override
    public Outcome retry(String selector) {
        return change(source -> source.retry(Choice.bySelector(selector), done -> {}));
    }

    @Override
    public Outcome delete(String selector) {
        return change(source -> source.delete(Choice.bySelector(selector), done -> {}));
    }

    @Override
    public Outcome moveMessage(String id, long sequence, String queue) {
        return change(source -> source.move(Choice.ofOne(id, sequence), requireNonNullElse(queue, ""), done -> {}));
    }

    @Override
    public Outcome retryMessage(String id, long sequence) {
        return change(source -> source.retry(Choice.ofOne(id, sequence), done -> {}));
    }

    @Override
    public Outcome deleteMessage(String id, long sequence) {
        return change(source -> source.delete(Choice.ofOne(id, sequence), done -> {}));
    }

    @Override
    public Outcome remove() {
        return change(source -> source.planToRemove().execute(done -> {}));
    }

    @Override
    public void pause() {
        setPaused(true);
    }

    @Override
    public void resume() {
        setPaused(false);
    }

    void setPaused(boolean paused) {
        change(destination -> {
            destination.setPaused(paused);
            return true;
        });
    }
}
