package io.holdfast.internal.wildfly;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.OperationStepHandler;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.RunningMode;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.SimpleOperationDefinitionBuilder;
import org.jboss.as.controller.descriptions.ResourceDescriptionResolver;
import org.jboss.as.controller.operations.common.Util;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.services.path.PathManager;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;
import org.jboss.dmr.Property;
import org.jspecify.annotations.Nullable;

/**
 * The operation behind {@code install.cli}. It changes a stopped server's configuration, wholly or not at all.
 *
 * @param paths is null in a domain
 */
record Install(@Nullable PathManager paths) implements OperationStepHandler {
    private static final String MESSAGING_EXTENSION = "org.wildfly.extension.messaging-activemq";

    /** Every factory shares one pool, whose connections cost next to nothing. */
    private static final int POOL_SIZE = 1000;

    static void register(ManagementResourceRegistration subsystem, @Nullable PathManager paths) {
        ResourceDescriptionResolver descriptions = HoldfastExtension.descriptions(HoldfastExtension.NAME);
        subsystem.registerOperationHandler(
                new SimpleOperationDefinitionBuilder("install", descriptions)
                        .addParameter(new SimpleAttributeDefinitionBuilder("archive", ModelType.STRING).build())
                        .addParameter(new SimpleAttributeDefinitionBuilder("keep-artemis", ModelType.BOOLEAN).build())
                        .addParameter(
                                new SimpleAttributeDefinitionBuilder("artemis-is-empty", ModelType.BOOLEAN).build())
                        .build(),
                new Install(paths));
        subsystem.registerOperationHandler(
                new SimpleOperationDefinitionBuilder("list-not-carried", descriptions)
                        .setReadOnly()
                        .build(),
                (context, operation) -> context.getResult()
                        .set(Installation.of(new Profile(context)).notes().asListOrEmpty()));
    }

    static void checkIsStopped(OperationContext context) throws OperationFailedException {
        if (context.getRunningMode() != RunningMode.ADMIN_ONLY) {
            throw new OperationFailedException("Stop the server, and run the script that comes with Holdfast.");
        }
    }

    static PathAddress messagingExtension() {
        return PathAddress.pathAddress("extension", MESSAGING_EXTENSION);
    }

    @Override
    public void execute(OperationContext context, ModelNode operation) throws OperationFailedException {
        checkIsStopped(context);
        Profile profile = new Profile(context);
        ModelNode described = new ModelNode();
        boolean replaces = profile.read(Profile.MESSAGING).hasDefined("server")
                && !operation.get("keep-artemis").asBoolean();
        if (!operation.get("keep-artemis").asBoolean()) {
            checkUsesNoRemoteBroker(context, profile);
        }
        List<Path> noJournals = replaces
                ? new ArtemisMessages(context, profile, paths)
                        .checkNoneAreLeft(operation.get("artemis-is-empty").asBoolean())
                : List.of();
        context.addStep(
                (next, same) -> install(
                        next, operation, replaces ? described.get("result").asList() : List.of(), noJournals),
                OperationContext.Stage.MODEL,
                true);
        if (replaces) {
            PathAddress messaging = profile.address(Profile.MESSAGING);
            context.addStep(
                    described,
                    Util.createEmptyOperation("describe", messaging),
                    context.getRootResourceRegistration().getOperationHandler(messaging, "describe"),
                    OperationContext.Stage.MODEL,
                    true);
        }
    }

    /** Applications would go on sending to that broker, while their beans listened to Holdfast. */
    private static void checkUsesNoRemoteBroker(OperationContext context, Profile profile)
            throws OperationFailedException {
        ModelNode subsystem = profile.read(Profile.MESSAGING);
        List<Property> remote = new ArrayList<>(Profile.children(subsystem, "pooled-connection-factory"));
        for (Property server : Profile.children(subsystem, "server")) {
            Profile.children(server.getValue(), "pooled-connection-factory").stream()
                    .filter(factory -> !ArtemisTakeover.isLocal(server.getValue(), factory.getValue()))
                    .forEach(remote::add);
        }
        String usual =
                context.resolveExpressions(Installation.ADAPTER.read(profile)).asString("activemq-ra");
        for (Property factory : remote) {
            if (usual.matches(Pattern.quote(factory.getName()) + "(\\.rar)?")
                    || factory.getValue()
                            .get("entries")
                            .toString()
                            .matches("(?s).*(JmsXA|DefaultJMSConnectionFactory)\".*")) {
                throw new OperationFailedException(
                        "This server's usual messaging is the pooled-connection-factory '%s', which leads to a broker elsewhere, so the configuration is unchanged. Drain that broker with 'holdfast migrate', remove that factory and its destinations, and run the installer again. To keep it beside Holdfast instead, add -Dholdfast.keepArtemis=true."
                                .formatted(factory.getName()));
            }
        }
    }

    /** @param messaging the operations that make the messaging subsystem, if its brokers are to be replaced */
    private static void install(
            OperationContext context, ModelNode operation, List<ModelNode> messaging, List<Path> noJournals)
            throws OperationFailedException {
        Profile profile = new Profile(context);
        boolean first = !profile.read(HoldfastExtension.NAME).hasDefined(SubsystemDefinition.INSTALLATION.getName());
        if (!first && messaging.isEmpty()) {
            return;
        }
        Installation installation = Installation.of(profile);
        // An empty subsystem starts no broker. It gives applications the jakarta.jms API and @Inject JMSContext.
        if (!profile.has(messagingExtension())) {
            profile.add(messagingExtension());
        }
        if (!profile.has(profile.address(Profile.MESSAGING))) {
            profile.add(profile.address(Profile.MESSAGING));
        }
        boolean newAdapter = !profile.has(Installation.adapterIn(profile));
        PathAddress factory = Installation.adapterIn(profile).append("connection-definitions", "ConnectionFactory");
        if (newAdapter) {
            addAdapter(profile, operation.get("archive").asString());
        } else if (profile.has(factory) && !profile.read(factory).hasDefined("max-pool-size")) {
            profile.write(factory, "max-pool-size", new ModelNode(POOL_SIZE));
        }
        for (Path folder : noJournals) {
            installation
                    .notes()
                    .add(
                            "messages. There is no journal in %s. If the server runs with another data folder, run uninstall.cli before you start it."
                                    .formatted(folder));
        }
        if (!messaging.isEmpty() || !profile.read(Profile.MESSAGING).hasDefined("server")) {
            new ArtemisTakeover(context, profile, installation).run(messaging);
        }
        installation.save(profile);
        profile.apply();
    }

    private static void addAdapter(Profile profile, String archive) {
        PathAddress adapter = Installation.adapterIn(profile);
        ModelNode added = profile.add(adapter);
        added.get("archive").set(archive);
        added.get("transaction-support").set("XATransaction");

        ModelNode factory = profile.add(adapter.append("connection-definitions", "ConnectionFactory"));
        factory.get("class-name").set("io.holdfast.ra.HoldfastManagedConnectionFactory");
        factory.get("jndi-name").set(Adapter.FACTORY);
        // WildFly registers XA recovery only if it is given a user and a password. Holdfast reads neither.
        factory.get("recovery-username").set("unused");
        factory.get("recovery-password").set("unused");
        // With tracking on, a connection kept open across two transactions is left out of the second.
        factory.get("tracking").set(false);
        factory.get("max-pool-size").set(POOL_SIZE);

        ModelNode store = profile.add(adapter.append("admin-objects", "MessageStore"));
        store.get("class-name").set("io.holdfast.ra.HoldfastMessageStore");
        store.get("jndi-name").set("java:/holdfast/MessageStore");

        for (Installation.Default each : Installation.DEFAULTS) {
            // Without a pool WildFly makes a new instance of a bean for each message.
            if (!each.equals(Installation.POOL)
                    || (!each.read(profile).isDefined()
                            && profile.has(
                                    profile.address("ejb3", "strict-max-bean-instance-pool", each.installed())))) {
                profile.write(each.in(profile), each.attribute(), new ModelNode(each.installed()));
            }
        }
        if (profile.isInDomain() && archive.equals(Installation.ARCHIVE)) {
            for (String group : profile.serverGroups()) {
                profile.add(PathAddress.pathAddress("server-group", group).append("deployment", archive))
                        .get("enabled")
                        .set(true);
            }
        }
    }
}
