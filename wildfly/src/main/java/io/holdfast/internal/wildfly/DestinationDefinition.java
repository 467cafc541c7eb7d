package io.holdfast.internal.wildfly;

import java.util.List;
import javax.naming.Reference;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.dmr.ModelNode;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;

/** The resources {@code queue} and {@code topic}. */
final class DestinationDefinition extends BoundDefinition {
    private final Kind kind;

    DestinationDefinition(Kind kind) {
        super(kind.path(), "destination", List.of(ENTRIES));
        this.kind = kind;
    }

    private ServiceName metricsOf(OperationContext context) {
        return ServiceName.of(HoldfastExtension.NAME, kind.word, context.getCurrentAddressValue());
    }

    @Override
    Reference describe(OperationContext context, ModelNode model) {
        return kind.named(context.getCurrentAddressValue());
    }

    @Override
    void start(OperationContext context, ModelNode model) throws OperationFailedException {
        super.start(context, model);
        // The server looks for metrics only while it boots.
        if (!context.isBooting()
                && context.getCapabilityServiceSupport()
                        .hasCapability("org.wildfly.extension.metrics.wildfly-collector")) {
            ServiceBuilder<?> builder = context.getCapabilityServiceTarget().addService();
            builder.provides(metricsOf(context));
            builder.setInstance(new LateMetrics(context, builder)).install();
        }
    }

    @Override
    void stop(OperationContext context, ModelNode model) throws OperationFailedException {
        super.stop(context, model);
        context.removeService(metricsOf(context));
    }
}
