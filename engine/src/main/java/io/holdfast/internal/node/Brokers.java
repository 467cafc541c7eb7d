package io.holdfast.internal.node;

import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A node's Brokers, one for each store, and the work that concerns more than one of them. No call blocks. */
public abstract class Brokers {
    private final Maintenance maintenance;
    private final MemoryBudget budget;
    private final ConsumerRegistry consumers;

    protected Brokers(Settings settings, Scheduler scheduler, Maintenance maintenance) {
        this.maintenance = maintenance;
        this.budget = new MemoryBudget(settings);
        this.consumers = new ConsumerRegistry(this, scheduler);
    }

    public ConsumerRegistry consumers() {
        return consumers;
    }

    public Maintenance maintenance() {
        return maintenance;
    }

    public MemoryBudget budget() {
        return budget;
    }

    /** Lists the stores that the settings name, and then the journals of single destinations that are open so far. */
    public abstract List<Broker> all();

    /** Completes with the Brokers that between them hold all that there is, or fails. */
    public abstract CompletableFuture<List<Broker>> everyStore();

    /** Like {@link #everyStore}, but may leave out journals in which only their present master can have Branches. */
    public CompletableFuture<List<Broker>> storesToRecover() {
        return everyStore();
    }

    /** Completes once the node may be used, though some of its stores may be down. */
    public abstract CompletableFuture<Void> ready();

    /** Finds where a queue or a topic is, and places it if it is new. The answer holds until the node stops. */
    public abstract CompletableFuture<Broker> homeOf(DestinationName destination);

    /** Returns what {@link #homeOf} has found. */
    public abstract Optional<Broker> knownHomeOf(DestinationName destination);

    /** Says whether the destination is on record in other stores only. For a writer's thread, since this may read the Store. */
    public boolean isElsewhere(Broker at, DestinationName destination) {
        return false;
    }

    /** Hears, on a writer's thread, of each message that a queue has gained. */
    public abstract void arrived(Broker at, DestinationName queue);

    /** Commits all or none. */
    public abstract CompletableFuture<Void> commit(List<StoreWork> parts);

    /** Prepares all or none, as one Branch. */
    public abstract CompletableFuture<Void> prepare(List<StoreWork> parts, BranchId id);

    /** See {@link Branches#settle}. */
    public abstract CompletableFuture<Branches.Outcome> settle(BranchId id, boolean commit);

    /** For the node's short timed tasks. */
    public abstract TaskQueue timer();

    /** Stops the work that is no single Broker's. */
    public abstract CompletableFuture<Void> stop();
}
