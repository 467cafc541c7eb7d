package io.holdfast.internal.wildfly;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import javax.management.openmbean.CompositeData;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.RequirementServiceBuilder;
import org.jboss.as.controller.management.Capabilities;
import org.jboss.as.server.suspend.ServerResumeContext;
import org.jboss.as.server.suspend.ServerSuspendContext;
import org.jboss.as.server.suspend.SuspendableActivity;
import org.jboss.as.server.suspend.SuspendableActivityRegistry;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StopContext;

/** Hands the lease to another node when the server is suspended, once its beans have stopped. */
record LeaseHandover(Supplier<SuspendableActivityRegistry> registry, Supplier<Executor> executor)
        implements SuspendableActivity, org.jboss.msc.Service {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    static void install(OperationContext context) {
        RequirementServiceBuilder<?> builder =
                context.getCapabilityServiceTarget().addService();
        builder.setInstance(new LeaseHandover(
                        builder.requires(SuspendableActivityRegistry.SERVICE_DESCRIPTOR),
                        builder.requires(Capabilities.MANAGEMENT_EXECUTOR)))
                .install();
    }

    @Override
    public void start(StartContext context) {
        registry.get().registerActivity(this, SuspendableActivityRegistry.SuspendPriority.LAST);
    }

    @Override
    public void stop(StopContext context) {
        registry.get().unregisterActivity(this);
    }

    /** A server that stops releases the lease by itself. */
    @Override
    public CompletionStage<Void> suspend(ServerSuspendContext context) {
        if (context.isStarting() || context.isStopping()) {
            return COMPLETED;
        }
        return CompletableFuture.runAsync(
                () -> attempt(() -> StoreMBean.all().forEach(LeaseHandover::handOver)), executor.get());
    }

    private static void handOver(StoreMBean store) {
        attempt(() -> {
            if (((CompositeData) store.read("Status")).get("master").equals(Adapter.nodeName())) {
                store.call("handOver");
            }
        });
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (IllegalStateException e) {
            LOG.log(System.Logger.Level.INFO, "The suspended server has not handed its lease over. " + e.getMessage());
        }
    }

    @Override
    public CompletionStage<Void> resume(ServerResumeContext context) {
        return COMPLETED;
    }
}
