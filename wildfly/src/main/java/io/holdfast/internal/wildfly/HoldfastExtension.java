package io.holdfast.internal.wildfly;

import org.jboss.as.controller.Extension;
import org.jboss.as.controller.ExtensionContext;
import org.jboss.as.controller.ModelVersion;
import org.jboss.as.controller.PathElement;
import org.jboss.as.controller.ResourceDefinition;
import org.jboss.as.controller.SimpleResourceDefinition;
import org.jboss.as.controller.SubsystemRegistration;
import org.jboss.as.controller.descriptions.ResourceDescriptionResolver;
import org.jboss.as.controller.descriptions.StandardResourceDescriptionResolver;
import org.jboss.as.controller.parsing.ExtensionParsingContext;
import org.jboss.as.controller.persistence.xml.SubsystemResourceXMLElementWriter;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.services.path.PathManager;

/** Registers the subsystem. */
public final class HoldfastExtension implements Extension {
    static final String NAME = "holdfast";

    static final PathElement PATH = PathElement.pathElement("subsystem", NAME);

    static ResourceDescriptionResolver descriptions(String prefix) {
        return new StandardResourceDescriptionResolver(
                prefix,
                "io.holdfast.internal.wildfly.Descriptions",
                HoldfastExtension.class.getClassLoader(),
                true,
                false);
    }

    @Override
    public void initialize(ExtensionContext context) {
        SubsystemRegistration subsystem = context.registerSubsystem(NAME, ModelVersion.create(1));
        subsystem.registerXMLElementWriter(
                new SubsystemResourceXMLElementWriter(Schema.VERSION_1.getSubsystemXMLElement()));
        boolean runs = context.isRuntimeOnlyRegistrationValid();
        ManagementResourceRegistration root = subsystem.registerSubsystemModel(new SubsystemDefinition());
        new FactoryDefinition().register(root);
        for (Kind kind : Kind.values()) {
            ManagementResourceRegistration destination = new DestinationDefinition(kind).register(root);
            if (runs) {
                new DestinationRuntime(kind).register(destination);
            }
        }
        PathManager paths = context.getProcessType().isServer() ? context.getPathManager() : null;
        Install.register(root, paths);
        Uninstall.register(root, paths);
        if (runs) {
            DestinationRuntime.registerDeadLetters(root);
            ManagementResourceRegistration deployed = subsystem.registerDeploymentModel(runtimeOnly(PATH, NAME));
            for (Kind kind : Kind.values()) {
                new DestinationRuntime(kind)
                        .register(deployed.registerSubModel(runtimeOnly(kind.path(), "destination")));
            }
        }
    }

    private static ResourceDefinition runtimeOnly(PathElement path, String description) {
        return new SimpleResourceDefinition(new SimpleResourceDefinition.Parameters(path, descriptions(description))
                .setFeature(false)
                .setRuntime());
    }

    @Override
    public void initializeParsers(ExtensionParsingContext context) {
        context.setSubsystemXmlMapping(NAME, Schema.VERSION_1.getNamespace().getUri(), Schema.VERSION_1);
    }
}
