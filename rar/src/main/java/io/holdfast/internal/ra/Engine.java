package io.holdfast.internal.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.PlainConnections;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.internal.xa.HoldfastXAResource;
import jakarta.resource.spi.BootstrapContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.transaction.xa.XAResource;

/** A started adapter: its handle on a node, its inflow, and its hooks into the server. */
public final class Engine {
    /** The running engines of this deployment of the adapter, oldest first. */
    private static final List<Engine> RUNNING = new ArrayList<>();

    private final Settings settings;
    private final BootstrapContext context;
    private final NodeHandle handle;
    private final Client client;
    private final PlainConnections plainConnections;
    private final XaResourceWrapping wrapping;
    private final Optional<ServerTransactions> joining;
    private final Inflow inflow;
    private final StopSignal stopSignal = new StopSignal(this::serverIsStopping);

    private Engine(Settings settings, BootstrapContext context) {
        this.settings = settings;
        this.context = context;
        Scheduler scheduler = new ThreadScheduler(new WorkExecutor(context.getWorkManager()));
        this.handle = NodeHandle.open(settings, scheduler);
        ServerTracing tracing = ServerTracing.find();
        this.client = new Client(handle, settings, OwnClasses::include, tracing, null);
        this.plainConnections = new PlainConnections(client);
        this.wrapping = new XaResourceWrapping(
                handle, context.getClass().getClassLoader(), "holdfast:" + settings.storeDigest());
        this.joining = settings.find(Setting.JOIN_DATA_SOURCE)
                .map(name -> new ServerTransactions(
                        handle.node(), name, context.getTransactionSynchronizationRegistry(), scheduler));
        this.inflow = new Inflow(client, tracing, wrapping, joining, context.getWorkManager(), scheduler);
    }

    public static Engine start(Settings given, BootstrapContext context) {
        synchronized (RUNNING) {
            Settings settings =
                    given.isEmpty() && !RUNNING.isEmpty() ? RUNNING.get(0).settings : ServerDefaults.fillIn(given);
            settings.ofEachStore().forEach(BundledDerby::prepare);
            Engine engine = new Engine(settings, context);
            engine.stopSignal.listen();
            engine.joining.ifPresent(transactions -> transactions.check().start());
            RUNNING.add(engine);
            return engine;
        }
    }

    /** Returns the engine of the adapter that the server's own configuration names. */
    public static Optional<Engine> installed() {
        return running().stream().findFirst();
    }

    public Client client() {
        return client;
    }

    public Inflow inflow() {
        return inflow;
    }

    PlainConnections plainConnections() {
        return plainConnections;
    }

    /** Says whether an application could send now, to every store. */
    boolean isReady() {
        return handle.node().canSend()
                && joining.map(transactions -> transactions.check().hasPassed()).orElse(true);
    }

    /** Is empty unless {@code joinDataSource} is set. */
    Optional<ServerTransactions> joining() {
        return joining;
    }

    public HoldfastXAResource newXaResource() {
        return wrapping.newXaResource();
    }

    /** Returns the resource in the form that the server's transaction manager should see. */
    public XAResource wrap(HoldfastXAResource xaResource) {
        return wrapping.wrap(xaResource);
    }

    /** Returns the {@link jakarta.transaction.Status} of the calling thread's transaction. */
    int transactionStatus() {
        return context.getTransactionSynchronizationRegistry().getTransactionStatus();
    }

    /**
     * The node serves the applications until the adapter stops, unless that would be too late to release the lease: a
     * DataSource is gone by then, and a bean that never returns keeps the server from getting there.
     */
    private void serverIsStopping() {
        if (!inflow.stop()) {
            // Another adapter's handle would keep the node master.
            running().forEach(engine -> engine.handle.close());
        } else if (settings.ofEachStore().stream()
                .anyMatch(store -> store.find(Setting.DATA_SOURCE_JNDI_NAME).isPresent())) {
            handle.close();
        }
    }

    private static List<Engine> running() {
        synchronized (RUNNING) {
            return List.copyOf(RUNNING);
        }
    }

    private synchronized void stopServing() {
        joining.ifPresent(transactions -> transactions.check().stop());
        inflow.stop();
        plainConnections.close();
        handle.close();
    }

    public void stop() {
        stopSignal.ignore();
        stopServing();
        synchronized (RUNNING) {
            if (RUNNING.remove(this) && RUNNING.isEmpty()) {
                BundledDerby.unload();
            }
        }
    }
}
