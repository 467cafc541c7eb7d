package io.holdfast.internal.node;

import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A node without {@code stores.*}: everything is in its one store. */
public final class SingleStore extends Brokers {

    private final Broker broker;
    private boolean checked;

    private SingleStore(Store store, Settings settings, Scheduler scheduler, Maintenance maintenance) {
        super(settings, scheduler, maintenance);
        Holder self = Holder.inThisProcess(settings.text(Setting.NODE_NAME), scheduler.uniqueId());
        Broker.Ties ties = new Broker.Ties(this, self, seen -> checkIsAlone(store), nodes -> {});
        this.broker = new Broker(store, settings, scheduler, ties);
    }

    /** Returns at once; the Store is opened in the background. */
    public static SingleStore start(Store store, Settings settings, Scheduler scheduler, Maintenance maintenance) {
        SingleStore one = new SingleStore(store, settings, scheduler, maintenance);
        one.broker.start();
        return one;
    }

    private boolean checkIsAlone(Store store) {
        try {
            if (!checked) {
                Membership.useAlone(store.register());
                checked = true;
            }
        } catch (StoreException e) {
            // Another process has the journal, so the check comes when this node gets it.
            e.rethrowUnless(StoreException.Kind.NOT_MASTER);
        }
        return true;
    }

    public Broker broker() {
        return broker;
    }

    @Override
    public List<Broker> all() {
        return List.of(broker);
    }

    @Override
    public CompletableFuture<List<Broker>> everyStore() {
        return CompletableFuture.completedFuture(all());
    }

    @Override
    public CompletableFuture<Void> ready() {
        return Futures.done();
    }

    @Override
    public CompletableFuture<Broker> homeOf(DestinationName destination) {
        return CompletableFuture.completedFuture(broker);
    }

    @Override
    public Optional<Broker> knownHomeOf(DestinationName destination) {
        return Optional.of(broker);
    }

    @Override
    public void arrived(Broker at, DestinationName queue) {}

    @Override
    public CompletableFuture<Void> commit(List<StoreWork> parts) {
        return parts.get(0).commit();
    }

    @Override
    public CompletableFuture<Void> prepare(List<StoreWork> parts, BranchId id) {
        return parts.get(0).prepare(id, null);
    }

    @Override
    public CompletableFuture<Branches.Outcome> settle(BranchId id, boolean commit) {
        return broker.branches().settle(id, commit);
    }

    @Override
    public TaskQueue timer() {
        return broker.clock();
    }

    @Override
    public CompletableFuture<Void> stop() {
        return Futures.done();
    }
}
