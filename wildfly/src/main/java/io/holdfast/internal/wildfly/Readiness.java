package io.holdfast.internal.wildfly;

import java.util.function.Supplier;
import org.jboss.as.controller.OperationContext;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StopContext;
import org.wildfly.extension.health.ServerProbe;
import org.wildfly.extension.health.ServerProbesService;

/** Makes {@code /health/ready} say whether applications can use the store. */
record Readiness(Supplier<ServerProbesService> probes) implements ServerProbe, org.jboss.msc.Service {
    static final String CAPABILITY = "org.wildfly.extension.health.server-probes";

    static void install(OperationContext context) {
        ServiceBuilder<?> builder = context.getCapabilityServiceTarget().addService();
        builder.setInstance(new Readiness(builder.requires(ServiceName.parse(CAPABILITY))))
                .install();
    }

    @Override
    public void start(StartContext context) {
        probes.get().getServerProbes().add(this);
    }

    @Override
    public void stop(StopContext context) {
        probes.get().getServerProbes().remove(this);
    }

    @Override
    public String getName() {
        return HoldfastExtension.NAME;
    }

    /** The endpoint needs no login, so the cause, which may name the database, stays in the log. */
    @Override
    public Outcome getOutcome() {
        return (Outcome) Fields.constant(Outcome.class.getName(), Adapter.isReady() ? "SUCCESS" : "FAILURE");
    }
}
