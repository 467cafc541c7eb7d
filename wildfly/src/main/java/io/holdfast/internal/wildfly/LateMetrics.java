package io.holdfast.internal.wildfly;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.registry.ImmutableManagementResourceRegistration;
import org.jboss.as.controller.registry.Resource;
import org.jboss.dmr.ModelNode;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StopContext;
import org.jspecify.annotations.Nullable;
import org.wildfly.extension.metrics.MetricCollector;
import org.wildfly.extension.metrics.MetricRegistration;
import org.wildfly.extension.metrics.MetricRegistry;
import org.wildfly.extension.metrics.MetricsSubsystemDefinition;

/** Shows a resource that was added after the boot at {@code /metrics}. */
final class LateMetrics implements org.jboss.msc.Service {
    private final Supplier<MetricCollector> collector;
    private final Supplier<MetricRegistry> registry;
    private final ImmutableManagementResourceRegistration definition;
    private final PathAddress address;
    private final @Nullable String prefix;
    private final boolean exposed;
    private volatile @Nullable MetricRegistration registration;

    LateMetrics(OperationContext context, ServiceBuilder<?> builder) throws OperationFailedException {
        collector = builder.requires(MetricsSubsystemDefinition.WILDFLY_COLLECTOR);
        registry = builder.requires(
                MetricsSubsystemDefinition.METRICS_REGISTRY_RUNTIME_CAPABILITY.getCapabilityServiceName());
        definition = context.getResourceRegistration();
        address = context.getCurrentAddress();
        ModelNode metrics = context.resolveExpressions(
                context.readResourceFromRoot(PathAddress.pathAddress("subsystem", "metrics"), false)
                        .getModel());
        prefix = metrics.get("prefix").asStringOrNull();
        exposed = metrics.get("exposed-subsystems").asListOrEmpty().stream()
                .map(ModelNode::asString)
                .anyMatch(name -> name.equals("*") || name.equals(HoldfastExtension.NAME));
    }

    @Override
    public void start(StartContext context) {
        if (exposed) {
            registration = new MetricRegistration(registry.get());
            collector
                    .get()
                    .collectResourceMetrics(
                            Resource.Factory.create(),
                            definition,
                            address::append,
                            true,
                            List.of(),
                            prefix,
                            registration);
        }
    }

    @Override
    public void stop(StopContext context) {
        Optional.ofNullable(registration).ifPresent(MetricRegistration::unregister);
    }
}
