package io.holdfast.internal.node;

import io.holdfast.internal.lease.Role;
import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.OrderedIds;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** The blocking face of a node's Brokers. Each wait is bounded by {@code callTimeoutMillis}. */
public final class Node {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration STOP_STEP = Duration.ofSeconds(3);

    private final Settings settings;
    private final Scheduler scheduler;
    private final Brokers brokers;
    private final Waits waits;
    private final TransactionBudget transactionBudget =
            new TransactionBudget(Runtime.getRuntime().maxMemory());
    private final OrderedIds messageIds;
    private final AtomicBoolean stopping = new AtomicBoolean();

    public Node(Settings settings, Scheduler scheduler, Brokers brokers) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.waits = new Waits(settings.millis(Setting.CALL_TIMEOUT_MILLIS));
        this.messageIds = new OrderedIds("ID:" + scheduler.uniqueId());
        this.brokers = brokers;
    }

    public String name() {
        return settings.text(Setting.NODE_NAME);
    }

    public Settings settings() {
        return settings;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Duration timeout() {
        return waits.timeout();
    }

    public Brokers brokers() {
        return brokers;
    }

    /** Says whether a send could succeed now, to every store. */
    public boolean canSend() {
        return brokers.all().stream()
                .allMatch(broker ->
                        broker.isInTouch() && broker.refusalOfStandby().isEmpty());
    }

    public ConsumerRegistry consumers() {
        return brokers.consumers();
    }

    public TransactionBudget transactionBudget() {
        return transactionBudget;
    }

    public String newMessageId() {
        return messageIds.get();
    }

    /** Waits until the Store is open, or one of several. */
    public void awaitOpen() {
        if (brokers instanceof SingleStore one) {
            at(one.broker()).awaitOpen();
        } else {
            waits.explained(brokers.ready());
        }
    }

    /** Returns the store of a queue or a topic, which is placed if it is new. */
    public StoreAccess homeOf(DestinationName destination) {
        return at(brokers.knownHomeOf(destination).orElseGet(() -> waits.explained(brokers.homeOf(destination))));
    }

    public StoreAccess at(Broker broker) {
        return new StoreAccess(broker, waits);
    }

    /** Asks store after store until one has an answer. To find none, every store must be within reach. */
    public <T> Optional<T> search(Function<StoreAccess, Optional<T>> question) {
        Set<Broker> asked = new HashSet<>();
        for (Broker broker : brokers.all()) {
            if (broker.isInTouch() && broker.refusalOfStandby().isEmpty() && asked.add(broker)) {
                Optional<T> answer = question.apply(at(broker));
                if (answer.isPresent()) {
                    return answer;
                }
            }
        }
        return reached(brokers.everyStore()).stream()
                .filter(store -> !asked.contains(store.broker()))
                .flatMap(store -> question.apply(store).stream())
                .findFirst();
    }

    public List<StoreAccess> reached(CompletableFuture<List<Broker>> stores) {
        return waits.explained(stores).stream().map(this::at).toList();
    }

    /** Waits until this node is master of a store, or has been found a standby of all. */
    public Broker awaitStoreForTemporaries() {
        awaitOpen();
        List<Broker> stores = brokers.all();
        Comparator<Broker> likeliestFirst = Comparator.comparing(
                        (Broker broker) -> broker.master().isEmpty())
                .thenComparing(broker -> !broker.remote().isServing())
                .thenComparing(broker -> broker.status().role() != Role.STARTING)
                .thenComparing(broker -> broker.status().role() != Role.STANDBY);
        StoreAccess best = at(stores.stream().min(likeliestFirst).orElseThrow());
        best.refuseTemporariesOnStandby();
        return best.broker();
    }

    /** An interrupt does not cut this short, since the caller would then not know the outcome. */
    public <T> T awaitWrite(CompletableFuture<T> write) {
        return waits.write(write);
    }

    /** Stores a body ahead of its Batch, so that the Batch stays small. See {@link Change.Add#canBeStaged}. */
    public Change.Add staged(Change.Add add) {
        StoreAccess home = homeOf(add.destination());
        return add.stagedBy(bytes -> home.read(broker -> broker.bodies().stage(bytes)));
    }

    /** See {@link StoreAccess#awaitDelivery}. A ReceiveRequest whose store is not known yet ends as soon as the store is found. */
    public Optional<Delivery> awaitDelivery(ReceiveRequest request, long nanos, boolean timed) {
        Broker broker = request.broker().orElse(null);
        if (broker != null) {
            return at(broker).awaitDelivery(request, nanos, timed);
        }
        if (nanos <= 0) {
            request.endWhenEmpty();
        }
        return waits.explained(request.result());
    }

    /** After a request has found its queue empty, returns whether the inbox may have brought messages since. */
    public boolean drainInbox(ReceiveRequest request) {
        Broker broker = request.broker()
                .filter(home -> home.master().isPresent() && home.store().servesStandbys())
                .orElse(null);
        try {
            if (broker != null) {
                at(broker).awaitInbox();
            }
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.NOT_MASTER) {
                throw e;
            }
        }
        return broker != null;
    }

    /** Begins a subscription, and on a standby waits a moment for the master. After a failure, the first request tries again. */
    public void establishSoon(Receiver receiver) {
        CompletableFuture<Void> established = receiver.establish();
        Background.run("Making a subscription", established);
        brokers.knownHomeOf(receiver.destination())
                .filter(home -> home.remote().answersWithin(StoreAccess.BRIEFLY))
                .ifPresent(home -> StoreAccess.briefly(established));
    }

    /** Closes a consumer. Its prefetched messages and its subscription are then free for other nodes, unless the master is away. */
    public void close(Receiver receiver) {
        receiver.close();
        receiver.storeToTell().ifPresent(broker -> at(broker).tellMaster());
    }

    /** For work that has the same time-out, and says what it was waiting for. */
    public <T> T await(CompletableFuture<T> work) {
        return waits.explained(work);
    }

    /** Lets work in flight end, releases the leases and closes the Stores. Each step is bounded. */
    public void stop() {
        if (stopping.getAndSet(true)) {
            return;
        }
        finish(broker -> broker.windDown(STOP_STEP), STOP_STEP.multipliedBy(2), "record its clean stop");
        CompletableFuture<Void> stopped = brokers.stop();
        finish(broker -> broker.stopWork().thenCompose(ended -> stopped), STOP_STEP, "end its work");
        finish(Broker::stopLease, STOP_STEP, "release its lease and close its store");
    }

    private void finish(Function<Broker, CompletableFuture<Void>> step, Duration limit, String what) {
        try {
            Waits.waitFor(Futures.all(brokers.all().stream().map(step)), limit);
        } catch (TimeoutException | StoreException e) {
            LOG.log(Level.WARNING, "Holdfast node '%s' could not %s in time: %s".formatted(name(), what, e));
        }
    }
}
