package io.holdfast.internal.wildfly;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.Reference;
import org.jboss.as.controller.PathElement;
import org.jboss.as.ee.resource.definition.ResourceDefinitionInjectionSource;
import org.jboss.as.naming.ManagedReferenceFactory;
import org.jboss.as.server.deployment.Attachments;
import org.jboss.as.server.deployment.DeploymentPhaseContext;
import org.jboss.as.server.deployment.DeploymentUnitProcessingException;
import org.jboss.msc.inject.Injector;
import org.jboss.msc.service.ServiceBuilder;

/** A destination or a factory that an application defines, in place of the server's own source for it. */
final class DefinedResource extends ResourceDefinitionInjectionSource {
    private static final String CONNECTORS_TO_ITSELF = "in-vm|http-connector(-throughput)?";

    private final Fields definition;
    private final boolean factory;

    DefinedResource(String jndiName, Fields definition, boolean factory) {
        super(jndiName);
        this.definition = definition;
        this.factory = factory;
        // The server compares these, to let equal definitions share a name.
        ((Map<?, ?>) definition.get("properties"))
                .forEach((name, value) -> properties.put(name.toString(), String.valueOf(value)));
    }

    /** Shows the destination in the deployment's management model. */
    static Reference declare(DeploymentPhaseContext phase, Kind kind, String name, String selector)
            throws DeploymentUnitProcessingException {
        Optional<String> lack = kind.lackIn(name, selector);
        if (lack.isPresent()) {
            throw new DeploymentUnitProcessingException(
                    "Holdfast cannot make %s '%s', which has %s.".formatted(kind.word, name, lack.get()));
        }
        PathElement path = PathElement.pathElement(kind.word, name);
        if (!path.isMultiTarget()) {
            phase.getDeploymentUnit()
                    .getAttachment(Attachments.DEPLOYMENT_RESOURCE_SUPPORT)
                    .getDeploymentSubModel(HoldfastExtension.NAME, path);
        }
        return kind.named(name);
    }

    @Override
    @SuppressWarnings("deprecation") // The server's own signature has it.
    public void getResourceValue(
            ResolutionContext context,
            ServiceBuilder<?> builder,
            DeploymentPhaseContext phase,
            Injector<ManagedReferenceFactory> injector)
            throws DeploymentUnitProcessingException {
        builder.requires(Adapter.service());
        injector.inject(Adapter.source(factory ? factory() : destination(context, phase)));
    }

    private Reference factory() throws DeploymentUnitProcessingException {
        for (String remote : List.of("connectors", "discovery-group")) {
            if (!properties.getOrDefault(remote, "in-vm").matches(CONNECTORS_TO_ITSELF)) {
                throw new DeploymentUnitProcessingException(
                        "The factory %s has the property %s, and so is for a broker on the network. Remove that property, or name that broker's resourceAdapter."
                                .formatted(jndiName, remote));
            }
        }
        Optional<String> lack = FactoryDefinition.lackIn(attribute -> properties.getOrDefault(attribute, ""));
        if (lack.isPresent()) {
            throw new DeploymentUnitProcessingException("The factory %s has %s.".formatted(jndiName, lack.get()));
        }
        Map<String, String> details = new HashMap<>();
        for (String detail : List.of("user", "password", "clientId")) {
            details.put(
                    detail,
                    definition.text(detail).isEmpty() ? properties.getOrDefault(detail, "") : definition.text(detail));
        }
        return Adapter.factory((Boolean) definition.get("transactional") ? "container" : "none", details);
    }

    /** Where the application gives no name, the built-in broker's is used, so that migrated messages are found. */
    private Reference destination(ResolutionContext context, DeploymentPhaseContext phase)
            throws DeploymentUnitProcessingException {
        String name = Stream.of(properties.get("name"), properties.get("Name"), definition.text("destinationName"))
                .filter(given -> given != null && !given.isEmpty())
                .findFirst()
                .orElseGet(() -> uniqueName(context));
        Kind kind = definition.text("interfaceName").endsWith(".Queue") ? Kind.QUEUE : Kind.TOPIC;
        return declare(phase, kind, name, properties.getOrDefault("selector", ""));
    }
}
