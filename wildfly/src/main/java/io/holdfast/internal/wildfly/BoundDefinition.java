package io.holdfast.internal.wildfly;

import java.util.List;
import javax.naming.Reference;
import org.jboss.as.controller.AbstractAddStepHandler;
import org.jboss.as.controller.AbstractRemoveStepHandler;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.AttributeMarshaller;
import org.jboss.as.controller.AttributeParser;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathElement;
import org.jboss.as.controller.ReloadRequiredWriteAttributeHandler;
import org.jboss.as.controller.SimpleResourceDefinition;
import org.jboss.as.controller.StringListAttributeDefinition;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.registry.OperationEntry;
import org.jboss.as.naming.deployment.ContextNames;
import org.jboss.dmr.ModelNode;

/** A resource that binds one object under its {@code entries}. Adding and removing it need no reload. */
abstract class BoundDefinition {
    static final StringListAttributeDefinition ENTRIES = new StringListAttributeDefinition.Builder("entries")
            .setRequired(false)
            .setAllowExpression(true)
            .setAttributeParser(AttributeParser.STRING_LIST)
            .setAttributeMarshaller(AttributeMarshaller.STRING_LIST)
            .setRestartAllServices()
            .build();

    private final PathElement path;
    private final String description;
    private final List<AttributeDefinition> attributes;

    BoundDefinition(PathElement path, String description, List<AttributeDefinition> attributes) {
        this.path = path;
        this.description = description;
        this.attributes = attributes;
    }

    abstract Reference describe(OperationContext context, ModelNode model) throws OperationFailedException;

    void start(OperationContext context, ModelNode model) throws OperationFailedException {
        for (String entry : ENTRIES.unwrap(context, model)) {
            Adapter.bind(context.getCapabilityServiceTarget(), entry, describe(context, model));
        }
    }

    void stop(OperationContext context, ModelNode model) throws OperationFailedException {
        for (String entry : ENTRIES.unwrap(context, model)) {
            context.removeService(ContextNames.bindInfoFor(entry).getBinderServiceName());
        }
    }

    ManagementResourceRegistration register(ManagementResourceRegistration subsystem) {
        SimpleResourceDefinition.Parameters parameters = new SimpleResourceDefinition.Parameters(
                        path, HoldfastExtension.descriptions(description))
                .setAddHandler(new Add())
                .setRemoveHandler(new Remove())
                .setRemoveRestartLevel(OperationEntry.Flag.RESTART_RESOURCE_SERVICES);
        return subsystem.registerSubModel(new SimpleResourceDefinition(parameters) {
            @Override
            public void registerAttributes(ManagementResourceRegistration registration) {
                attributes.forEach(attribute -> registration.registerReadWriteAttribute(
                        attribute, null, ReloadRequiredWriteAttributeHandler.INSTANCE));
            }
        });
    }

    private final class Add extends AbstractAddStepHandler {
        @Override
        protected void performRuntime(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            start(context, model);
        }
    }

    private final class Remove extends AbstractRemoveStepHandler {
        @Override
        protected void performRuntime(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            stop(context, model);
        }

        @Override
        protected void recoverServices(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            start(context, model);
        }
    }
}
