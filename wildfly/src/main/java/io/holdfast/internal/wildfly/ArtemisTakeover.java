package io.holdfast.internal.wildfly;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathAddress;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;
import org.jboss.dmr.Property;

/** Gives Holdfast the built-in broker's destinations and names, removes that broker, and notes what is not carried. */
final class ArtemisTakeover {
    private static final String USUAL_ADAPTER = "activemq-ra";

    /** What a broker may have and Holdfast has not, by its type in the model. */
    private static final Map<String, String> LACKING = new TreeMap<>(Map.of(
            "bridge", "Holdfast forwards nothing to other brokers",
            "divert", "Holdfast copies and redirects nothing. Use a topic, or a bean that forwards",
            "queue", "It is a core queue, which is for Artemis's own clients",
            "cluster-connection", "Servers share messages once they share a database: set the adapter's store",
            "ha-policy", "Servers take over from each other once they share a database: set the adapter's store",
            "connector-service", "It is code for Artemis",
            "legacy-connection-factory", "It is for remote clients"));

    private static final String NO_REMOTE_CLIENTS =
            "Holdfast has no network protocol: a client outside the server connects to the database";

    private final OperationContext context;
    private final Profile profile;
    private final Installation installation;
    private final Set<String> aliases = new TreeSet<>();
    private final Set<String> bound = new HashSet<>();
    private final Set<PathAddress> added = new HashSet<>();

    ArtemisTakeover(OperationContext context, Profile profile, Installation installation) {
        this.context = context;
        this.profile = profile;
        this.installation = installation;
    }

    /** @param messaging the operations that make the messaging subsystem, or none if that has no broker */
    void run(List<ModelNode> messaging) throws OperationFailedException {
        ModelNode subsystem = profile.read(Profile.MESSAGING);
        List<Property> servers = Profile.children(subsystem, "server");
        subsystem.get("server").clear();
        // A bridge only refers to names, so it goes on working with Holdfast's.
        subsystem.get("jms-bridge").clear();
        Stream.of(subsystem, profile.read("resource-adapters"), profile.read(HoldfastExtension.NAME))
                .forEach(this::reserveNamesIn);
        Profile.children(profile.read("naming"), "binding").forEach(binding -> reserve(binding.getName()));

        boolean takesSettings = AddressSettings.areUnsetIn(profile.read(Installation.adapterIn(profile)));
        for (Property server : servers) {
            takeOver(server.getValue());
            new AddressSettings(context, server.getValue(), this::note).carryTo(profile, takesSettings);
            takesSettings = false;
            profile.remove(profile.address(Profile.MESSAGING, "server", server.getName()));
        }
        messaging.forEach(this::keepIfOfBroker);
        if (!subsystem.hasDefined("pooled-connection-factory", USUAL_ADAPTER)) {
            aliases.add(USUAL_ADAPTER);
        }
        addUsualNames();
        if (!aliases.isEmpty()) {
            ModelNode list =
                    new ModelNode().set(aliases.stream().map(ModelNode::new).toList());
            profile.write(profile.address(HoldfastExtension.NAME), SubsystemDefinition.ALIASES.getName(), list);
        }
    }

    private void keepIfOfBroker(ModelNode operation) {
        ModelNode given = new ModelNode();
        operation.keys().stream()
                .filter(operation::hasDefined)
                .forEach(key -> given.get(key).set(operation.get(key)));
        // A description's addresses begin at the subsystem, in a domain too.
        PathAddress address = PathAddress.pathAddress(operation.get("address"));
        given.get("address")
                .set(profile.address(Profile.MESSAGING)
                        .append(address.subAddress(1))
                        .toModelNode());
        // A broker makes its default paths by itself.
        boolean implied =
                address.getLastElement().getKey().equals("path") && !given.has("path") && !given.has("relative-to");
        if (address.size() > 1 && address.getElement(1).getKey().equals("server") && !implied) {
            installation.artemis().add(given);
        }
    }

    private void reserveNamesIn(ModelNode model) {
        if (model.getType() == ModelType.OBJECT) {
            for (Property part : model.asPropertyList()) {
                switch (part.getName()) {
                    case "jndi-name" -> reserve(part.getValue().asString());
                    case "entries" -> part.getValue().asListOrEmpty().forEach(entry -> reserve(entry.asString()));
                    default -> reserveNamesIn(part.getValue());
                }
            }
        }
    }

    /** Returns false if something else is bound there already. */
    private boolean reserve(String jndiName) {
        return bound.add(jndiName.replaceFirst("^(java:)?/?", ""));
    }

    private void takeOver(ModelNode server) throws OperationFailedException {
        for (Kind kind : Kind.values()) {
            for (Property destination : Profile.children(server, "jms-" + kind.word)) {
                Optional<String> lack = kind.lackIn(
                        destination.getName(),
                        destination.getValue().get("selector").asString(""));
                if (lack.isPresent()) {
                    note("jms-" + kind.word, destination.getName(), "It has " + lack.get());
                } else {
                    add(
                            kind.word,
                            destination.getName(),
                            destination.getValue().get("entries").asListOrEmpty());
                }
            }
        }
        for (String type : List.of("pooled-connection-factory", "connection-factory")) {
            for (Property factory : Profile.children(server, type)) {
                takeOverFactory(server, type, factory.getName(), factory.getValue());
            }
        }
        LACKING.forEach(
                (type, reason) -> Profile.children(server, type).forEach(lost -> note(type, lost.getName(), reason)));
        for (String type : List.of("http-acceptor", "remote-acceptor", "acceptor")) {
            Profile.children(server, type).forEach(acceptor -> note(type, acceptor.getName(), NO_REMOTE_CLIENTS));
        }
        for (Property setting : Profile.children(server, "security-setting")) {
            note("security-setting", setting.getName(), "Holdfast has no rights by destination");
        }
        for (String type : List.of("incoming-interceptors", "outgoing-interceptors")) {
            server.get(type)
                    .asListOrEmpty()
                    .forEach(lost -> note(type, lost.get("name").asString(), "It is code for Artemis"));
        }
    }

    static boolean isLocal(ModelNode server, ModelNode factory) {
        List<ModelNode> connectors = factory.get("connectors").asListOrEmpty();
        return !connectors.isEmpty()
                && connectors.stream()
                        .allMatch(connector -> server.hasDefined("in-vm-connector", connector.asString()));
    }

    private void takeOverFactory(ModelNode server, String type, String name, ModelNode factory)
            throws OperationFailedException {
        if (!isLocal(server, factory)) {
            note(type, name, NO_REMOTE_CLIENTS);
            return;
        }
        Optional<String> lack =
                FactoryDefinition.lackIn(attribute -> factory.get(attribute).asString(""));
        if (lack.isPresent()) {
            throw new OperationFailedException(
                    "The configuration is unchanged, since %s '%s' has %s.".formatted(type, name, lack.get()));
        }
        if (!factory.get("enable-amq1-prefix").asString("true").equals("true")) {
            note(
                    type,
                    name,
                    "Its applications may spell out jms.queue. and jms.topic., which Holdfast's destinations do not have");
        }
        ModelNode own = add("connection-factory", name, factory.get("entries").asListOrEmpty());
        own.get("client-id").set(factory.get("client-id"));
        if (type.equals("connection-factory")) {
            own.get("transactions").set("application");
        } else {
            aliases.add(name.replaceAll("\\.rar$", ""));
            if (factory.get("transaction").asString().equals("none")) {
                own.get("transactions").set("none");
            }
        }
    }

    /** Applications written for the built-in broker expect these on any server. */
    private void addUsualNames() {
        addIfFree("connection-factory", USUAL_ADAPTER, "java:/JmsXA", "java:jboss/DefaultJMSConnectionFactory");
        addIfFree("connection-factory", "InVmConnectionFactory", "java:/ConnectionFactory")
                .get("transactions")
                .set("application");
        addIfFree("queue", "DLQ", "java:/jms/queue/DLQ");
        addIfFree("queue", "ExpiryQueue", "java:/jms/queue/ExpiryQueue");
    }

    private ModelNode addIfFree(String type, String name, String... entries) {
        PathAddress address = profile.address(HoldfastExtension.NAME, type, name);
        return added.contains(address) || profile.has(address)
                ? new ModelNode()
                : add(type, name, Stream.of(entries).map(ModelNode::new).toList());
    }

    /** Returns the operation, for more parameters to be set. */
    private ModelNode add(String type, String name, List<ModelNode> entries) {
        PathAddress address = profile.address(HoldfastExtension.NAME, type, name);
        if (added.contains(address) || profile.has(address)) {
            note(
                    type,
                    name,
                    "Holdfast has one of that name already, so the entries %s are not bound".formatted(entries));
            return new ModelNode();
        }
        ModelNode operation = profile.add(address);
        entries.stream()
                .filter(entry -> reserve(entry.asString()))
                .forEach(entry -> operation.get("entries").add(entry));
        added.add(address);
        return operation;
    }

    private void note(String type, String name, String reason) {
        installation.notes().add("%s '%s'. %s.".formatted(type, name, reason));
    }
}
