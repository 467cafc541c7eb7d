package io.holdfast.internal.cli;

import io.holdfast.internal.multistore.Relocation;
import io.holdfast.internal.node.NodeShare;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DestinationName;
import java.util.Locale;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Moves one destination to another store. */
@Command(
        name = "relocate",
        description =
                "Moves a queue, or a topic with its durable subscriptions, to another store. Stop every node first. If it is cut short, run it again.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RelocateCommand implements Runnable {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "DESTINATION", description = "Its name, in which letter case counts.")
    private String name;

    @Parameters(index = "1", paramLabel = "STORE", description = "The NAME in stores.NAME.*, or default.")
    private String store;

    @Option(names = "--topic", description = "The destination is a topic.")
    private boolean topic;

    @Override
    public void run() {
        DestinationName destination;
        try {
            destination = topic ? DestinationName.topic(name) : DestinationName.queue(name);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()));
        }
        String target = store.toLowerCase(Locale.ROOT);
        withRelocation(root, relocation -> report(spec, destination, target, relocation.relocate(destination, target)));
    }

    static void report(CommandSpec spec, DestinationName destination, String store, long moved) {
        spec.commandLine()
                .getOut()
                .println("The %s is in store '%s'. Moved %s."
                        .formatted(destination, store, StatusCommand.count(moved, "message", "messages")));
    }

    /** Under a name of its own, so that a node which has the name in the settings is seen to be running. */
    static void withRelocation(HoldfastCommand root, Consumer<Relocation> work) {
        Settings settings = root.allSettings()
                .with(Setting.NODE_NAME, HoldfastCommand.ownNodeName())
                .without(Setting.SPREAD_LEASES);
        if (settings.stores().isEmpty()) {
            throw new SettingException("This command is for several stores, and the settings have no stores.NAME.*.");
        }
        try (NodeShare share = HoldfastCommand.openNode(settings)) {
            work.accept(share.node().relocation());
        }
    }
}
