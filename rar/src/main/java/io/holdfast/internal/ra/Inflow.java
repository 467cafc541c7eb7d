package io.holdfast.internal.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Drives every activation from one thread. A bean that waits for messages holds no thread of the server. */
public final class Inflow {
    private static final Duration STOP_WAIT = Duration.ofSeconds(10);
    private static final Duration INTERRUPT_WAIT = Duration.ofSeconds(2);

    private record Key(MessageEndpointFactory factory, ActivationSpec spec) {}

    private final Client client;
    private final ServerTracing tracing;
    private final XaResourceWrapping wrapping;
    private final Optional<ServerTransactions> joining;
    private final WorkManager workManager;
    private final Runner runner;
    private final Map<Key, Activation> activations = new ConcurrentHashMap<>();

    /** Stopped activations that may still be busy. WildFly deactivates beans before it announces its stop. */
    private final Set<Activation> ending = ConcurrentHashMap.newKeySet();

    private boolean started;
    private volatile boolean stopped;

    Inflow(
            Client client,
            ServerTracing tracing,
            XaResourceWrapping wrapping,
            Optional<ServerTransactions> joining,
            WorkManager workManager,
            Scheduler scheduler) {
        this.client = client;
        this.tracing = tracing;
        this.wrapping = wrapping;
        this.joining = joining;
        this.workManager = workManager;
        this.runner = scheduler.runner("inflow");
    }

    public synchronized void activate(MessageEndpointFactory factory, ActivationSpec spec, ActivationConfig config)
            throws ResourceException {
        if (stopped) {
            throw new ResourceException("The Holdfast resource adapter has stopped");
        }
        BeanDelivery delivery =
                new BeanDelivery(client, tracing.deliveriesOf(config.spec()), wrapping, joining, factory);
        if (!started) {
            runner.start(this::step);
            started = true;
        }
        Key key = new Key(factory, spec);
        if (!activations.containsKey(key)) {
            if (activations.values().stream().anyMatch(other -> other.config().wouldShareUnasked(config))) {
                throw new InvalidPropertyException(
                        "Another bean has the subscription '%s'. Give each its own subscriptionName, or set shareSubscriptions=true."
                                .formatted(config.spec().name()));
            }
            activations.put(key, new Activation(client.node(), config, delivery, workManager, runner));
        }
        runner.wake();
    }

    /** May be called twice for one activation. The node stays up, so a delivery that runs on can still commit. */
    public void deactivate(MessageEndpointFactory factory, ActivationSpec spec) {
        Activation activation = activations.remove(new Key(factory, spec));
        if (activation == null) {
            return;
        }
        activation.stop();
        ending.add(activation);
        if (!activation.awaitIdle(STOP_WAIT)) {
            activation.warnOfRunning("They may yet commit.");
        }
        activation.close();
        ending.removeIf(Activation::isIdle);
    }

    /**
     * Lets running deliveries finish, for a time, and then interrupts them: WildFly would wait for ever for a bean.
     * Returns whether all deliveries have ended. A delivery that did not commit is repeated, or settled by recovery.
     */
    boolean stop() {
        synchronized (this) {
            stopped = true;
            ending.addAll(activations.values());
            activations.clear();
        }
        runner.wake();
        ending.forEach(Activation::stop);
        List<Activation> late = ending.stream()
                .filter(activation -> !activation.awaitIdle(STOP_WAIT))
                .toList();
        ending.forEach(Activation::close);
        ending.clear();
        for (Activation activation : late) {
            activation.warnOfRunning("They are interrupted, and their messages will be delivered again.");
            activation.cutShort();
        }
        return late.stream().allMatch(activation -> activation.awaitIdle(INTERRUPT_WAIT));
    }

    private long step() {
        long pause = Worker.IDLE;
        for (Activation activation : activations.values()) {
            pause = Math.min(pause, activation.step());
        }
        return stopped ? Worker.DONE : pause;
    }
}
