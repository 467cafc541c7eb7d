package io.holdfast.internal.wildfly;

import java.util.ArrayList;
import java.util.List;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.OperationStepHandler;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.SimpleOperationDefinitionBuilder;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.services.path.PathManager;
import org.jboss.dmr.ModelNode;
import org.jspecify.annotations.Nullable;

/** The operation behind {@code uninstall.cli}. It puts back what {@link Install} replaced, unless that has been changed since. */
record Uninstall(@Nullable PathManager paths) implements OperationStepHandler {

    static void register(ManagementResourceRegistration subsystem, @Nullable PathManager paths) {
        subsystem.registerOperationHandler(
                new SimpleOperationDefinitionBuilder(
                                "uninstall", HoldfastExtension.descriptions(HoldfastExtension.NAME))
                        .build(),
                new Uninstall(paths));
    }

    @Override
    public void execute(OperationContext context, ModelNode operation) throws OperationFailedException {
        Install.checkIsStopped(context);
        Profile profile = new Profile(context);
        if (paths != null) {
            new TransactionLog(context, profile, paths).checkIsEmpty();
        }
        Installation installation = Installation.of(profile);
        for (Installation.Default each : Installation.DEFAULTS) {
            if (each.read(profile).asString().equals(each.installed())) {
                profile.write(each.in(profile), each.attribute(), installation.found(each.name()));
            }
        }
        List<PathAddress> own = new ArrayList<>(List.of(Installation.adapterIn(profile), context.getCurrentAddress()));
        for (String group : profile.isInDomain() ? profile.serverGroups() : List.<String>of()) {
            own.add(PathAddress.pathAddress("server-group", group).append("deployment", Installation.ARCHIVE));
        }
        own.stream().filter(profile::has).forEach(profile::remove);

        installation.artemis().asListOrEmpty().forEach(profile::run);
        ModelNode messaging = profile.read(Profile.MESSAGING);
        if (installation.found("messaging").asString().equals("absent")
                && messaging.isDefined()
                && messaging.keys().stream().noneMatch(messaging::hasDefined)) {
            profile.remove(profile.address(Profile.MESSAGING));
            if (!profile.isInDomain()) {
                profile.remove(Install.messagingExtension());
            }
        }
        profile.apply();
    }
}
