package io.holdfast.internal.wildfly;

import java.util.List;
import java.util.Set;
import javax.naming.Reference;
import org.jboss.as.ee.component.BindingConfiguration;
import org.jboss.as.ee.component.ComponentDescription;
import org.jboss.as.ee.component.EEModuleDescription;
import org.jboss.as.ejb3.component.messagedriven.MessageDrivenComponentDescription;
import org.jboss.as.server.deployment.AttachmentKey;
import org.jboss.as.server.deployment.DeploymentPhaseContext;
import org.jboss.as.server.deployment.DeploymentUnitProcessingException;
import org.jboss.as.server.deployment.DeploymentUnitProcessor;
import org.jboss.dmr.ModelNode;

/**
 * Gives Holdfast what a deployment defines for the built-in broker: annotations, descriptors, {@code *-jms.xml} files, and
 * the adapter that a bean names. The server has parsed all of these already.
 *
 * @param adapters the names that stand for Holdfast's adapter
 * @param usualAdapter the adapter of whatever names none
 * @param takesJmsXml false while a built-in broker runs, which those files are for
 */
record DeploymentTranslator(Set<String> adapters, String usualAdapter, boolean takesJmsXml)
        implements DeploymentUnitProcessor {
    private static final String SERVERS = "org.wildfly.extension.messaging.activemq.deployment.";

    @Override
    public void deploy(DeploymentPhaseContext phase) throws DeploymentUnitProcessingException {
        if (takesJmsXml) {
            bindJmsXml(phase);
        }
        EEModuleDescription module =
                phase.getDeploymentUnit().getAttachment(org.jboss.as.ee.component.Attachments.EE_MODULE_DESCRIPTION);
        if (module == null) {
            return;
        }
        module.getBindingConfigurations().replaceAll(this::translate);
        module.getClassDescriptions()
                .forEach(type -> type.getBindingConfigurations().replaceAll(this::translate));
        for (ComponentDescription component : module.getComponentDescriptions()) {
            component.getBindingConfigurations().replaceAll(this::translate);
            if (component instanceof MessageDrivenComponentDescription bean
                    && isHoldfast(bean.getResourceAdapterName())) {
                bean.setResourceAdapterName(HoldfastExtension.NAME);
            }
        }
    }

    private boolean isHoldfast(String adapter) {
        return adapters.contains((adapter.isEmpty() ? usualAdapter : adapter).replaceAll("\\.rar$", ""));
    }

    private BindingConfiguration translate(BindingConfiguration binding) {
        String type = binding.getSource().getClass().getName();
        boolean destination = type.equals(SERVERS + "JMSDestinationDefinitionInjectionSource");
        boolean factory = type.equals(SERVERS + "JMSConnectionFactoryDefinitionInjectionSource");
        Fields definition = new Fields(binding.getSource());
        return (destination || factory) && isHoldfast(definition.text("resourceAdapter"))
                ? new BindingConfiguration(
                        binding.getName(), new DefinedResource(binding.getName(), definition, factory))
                : binding;
    }

    private static void bindJmsXml(DeploymentPhaseContext phase) throws DeploymentUnitProcessingException {
        AttachmentKey<?> key = (AttachmentKey<?>) Fields.constant(SERVERS + "MessagingAttachments", "PARSE_RESULT");
        if (!(phase.getDeploymentUnit().removeAttachment(key) instanceof List<?> files)) {
            return;
        }
        for (Object file : files) {
            for (Kind kind : Kind.values()) {
                for (Object declared : (List<?>) new Fields(file).get(kind.word + "s")) {
                    String name = new Fields(declared).text("name");
                    ModelNode model = (ModelNode) new Fields(declared).get("destination");
                    Reference destination = DefinedResource.declare(
                            phase, kind, name, model.get("selector").asString(""));
                    for (ModelNode entry : model.get("entries").asListOrEmpty()) {
                        Adapter.bind(
                                phase.getRequirementServiceTarget(),
                                entry.asExpression().resolveString(),
                                destination);
                    }
                }
            }
        }
    }
}
