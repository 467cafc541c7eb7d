package io.holdfast.internal.wildfly;

import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.jboss.as.controller.OperationContext;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StopContext;
import org.wildfly.extension.microprofile.health.MicroProfileHealthReporter;

/** Like {@link Readiness}, for a server where MicroProfile Health answers instead. */
record MicroProfileReadiness(Supplier<MicroProfileHealthReporter> reporter)
        implements HealthCheck, org.jboss.msc.Service {
    static final String CAPABILITY = "org.wildfly.extension.microprofile.health.reporter";

    static void install(OperationContext context) {
        ServiceBuilder<?> builder = context.getCapabilityServiceTarget().addService();
        builder.setInstance(new MicroProfileReadiness(builder.requires(ServiceName.parse(CAPABILITY))))
                .install();
    }

    @Override
    public void start(StartContext context) {
        reporter.get().addServerReadinessCheck(this, getClass().getClassLoader());
    }

    /** The reporter goes with the server's other services. */
    @Override
    public void stop(StopContext context) {}

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named(HoldfastExtension.NAME)
                .status(Adapter.isReady())
                .build();
    }
}
