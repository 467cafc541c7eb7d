package io.holdfast.internal.wildfly;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.as.controller.AbstractBoottimeAddStepHandler;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.AttributeMarshaller;
import org.jboss.as.controller.AttributeParser;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.ReloadRequiredRemoveStepHandler;
import org.jboss.as.controller.ReloadRequiredWriteAttributeHandler;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.SimpleResourceDefinition;
import org.jboss.as.controller.StringListAttributeDefinition;
import org.jboss.as.controller.access.management.SensitiveTargetAccessConstraintDefinition;
import org.jboss.as.controller.operations.common.GenericSubsystemDescribeHandler;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.server.AbstractDeploymentChainStep;
import org.jboss.as.server.DeploymentProcessorTarget;
import org.jboss.as.server.deployment.Phase;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;

/** The subsystem itself, and what it adds to the server at a boot. */
final class SubsystemDefinition extends SimpleResourceDefinition {
    static final StringListAttributeDefinition ALIASES = new StringListAttributeDefinition.Builder("adapter-aliases")
            .setRequired(false)
            .setAttributeParser(AttributeParser.STRING_LIST)
            .setAttributeMarshaller(AttributeMarshaller.STRING_LIST)
            .setRestartAllServices()
            .build();

    /** It holds the built-in broker's configuration, and so any password in that. */
    static final AttributeDefinition INSTALLATION = new SimpleAttributeDefinitionBuilder(
                    "installation", ModelType.STRING, true)
            .addAccessConstraint(SensitiveTargetAccessConstraintDefinition.CREDENTIAL)
            .setRestartAllServices()
            .build();

    static final List<AttributeDefinition> ATTRIBUTES = List.of(ALIASES, INSTALLATION);

    /** After the server has read all definitions, and before it binds any. */
    private static final int TRANSLATION_PRIORITY = 0x3A00;

    SubsystemDefinition() {
        super(new Parameters(HoldfastExtension.PATH, HoldfastExtension.descriptions(HoldfastExtension.NAME))
                .setAddHandler(new Add())
                .setRemoveHandler(ReloadRequiredRemoveStepHandler.INSTANCE));
    }

    @Override
    public void registerAttributes(ManagementResourceRegistration registration) {
        ATTRIBUTES.forEach(attribute ->
                registration.registerReadWriteAttribute(attribute, null, ReloadRequiredWriteAttributeHandler.INSTANCE));
    }

    @Override
    public void registerOperations(ManagementResourceRegistration registration) {
        super.registerOperations(registration);
        registration.registerOperationHandler(
                GenericSubsystemDescribeHandler.DEFINITION, GenericSubsystemDescribeHandler.INSTANCE);
    }

    private static final class Add extends AbstractBoottimeAddStepHandler {
        @Override
        protected void performBoottime(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            Profile profile = new Profile(context);
            Set<String> names = new HashSet<>(ALIASES.unwrap(context, model));
            names.add(HoldfastExtension.NAME);
            String usual = context.resolveExpressions(profile.read("ejb3").get("default-resource-adapter-name"))
                    .asString("");
            DeploymentTranslator translator = new DeploymentTranslator(
                    names, usual, !profile.read(Profile.MESSAGING).hasDefined("server"));
            context.addStep(
                    new AbstractDeploymentChainStep() {
                        @Override
                        protected void execute(DeploymentProcessorTarget target) {
                            target.addDeploymentProcessor(
                                    HoldfastExtension.NAME, Phase.POST_MODULE, TRANSLATION_PRIORITY, translator);
                        }
                    },
                    OperationContext.Stage.RUNTIME);
            LeaseHandover.install(context);
            if (context.getCapabilityServiceSupport().hasCapability(MicroProfileReadiness.CAPABILITY)) {
                MicroProfileReadiness.install(context);
            } else if (context.getCapabilityServiceSupport().hasCapability(Readiness.CAPABILITY)) {
                Readiness.install(context);
            }
        }
    }
}
