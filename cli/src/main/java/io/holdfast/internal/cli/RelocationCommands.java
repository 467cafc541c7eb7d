package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Address;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.multistore.Relocation;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that move destinations between several stores. */
final class RelocationCommands {
    private static final String STORE = "The NAME in stores.NAME.*, or default.";

    private record Moved(String destination, String store, long messages) {
        String words() {
            return "The %s is in store '%s'. Moved %s.".formatted(destination, store, Formats.messages(messages));
        }
    }

    private RelocationCommands() {}

    @Command(
            name = "relocate",
            description =
                    "Moves a queue, or a topic with its durable subscriptions, to another store. Stop every node first. If it is cut short, run it again.")
    static void relocate(
            @Mixin Invocation call,
            @Parameters(index = "0", paramLabel = "DESTINATION", description = "Its name, in which letter case counts.")
                    String name,
            @Parameters(index = "1", paramLabel = "STORE", description = STORE) String store,
            @Option(names = "--topic", description = "The destination is a topic.") boolean topic) {
        DestinationName.Kind kind = topic ? DestinationName.Kind.TOPIC : DestinationName.Kind.QUEUE;
        DestinationName destination = new Address(kind, name, "").destination();
        String target = store.toLowerCase(Locale.ROOT);
        try (NodeHandle node = openNode(call)) {
            Moved moved =
                    new Moved(destination.toString(), target, node.relocation().relocate(destination, target));
            call.out().result(moved, moved.words());
        }
    }

    @Command(
            name = "retire",
            description =
                    "Relocates all that a store has, so that it can be removed from the settings. Stop every node first.")
    static void retire(
            @Mixin Invocation call,
            @Parameters(paramLabel = "STORE", description = STORE) String store,
            @Option(names = "--lost", description = "The store is gone for good. The others give up whatever it held.")
                    boolean lost) {
        Output out = call.out();
        String name = store.toLowerCase(Locale.ROOT);
        try (Output.Listing<Moved> listing = out.listing(moved -> out.line(moved.words()))) {
            if (lost) {
                giveUp(name, call.settings().ofNode());
            } else {
                try (NodeHandle node = openNode(call)) {
                    Relocation relocation = node.relocation();
                    relocation.retire(
                            name,
                            (place, moved) ->
                                    listing.add(new Moved(place.destination().toString(), place.namedStore(), moved)));
                }
            }
        }
        out.line("Store '%s' is retired. Remove it from the settings%s before a node starts."
                .formatted(name, lost ? ", or give it a new place," : ""));
    }

    /** Runs under its own node name, so that a running node with the configured name is noticed. */
    private static NodeHandle openNode(Invocation call) {
        Settings settings = call.settings()
                .ofNode()
                .with(Setting.NODE_NAME, GivenSettings.ownNodeName())
                .without(Setting.SPREAD_LEASES);
        if (settings.stores().isEmpty()) {
            throw new SettingException("This command is for several stores, and the settings have no stores.NAME.*.");
        }
        return Invocation.openNode(settings, /* fullMaster= */ true);
    }

    private static void giveUp(String name, Settings all) {
        List<Store> others = new ArrayList<>();
        try {
            for (Settings settings : all.ofEachStore()) {
                if (!settings.storeName().equals(name)) {
                    Store other = StoreProvider.storeFor(settings.without(Setting.JOURNAL_DIRECTORY));
                    others.add(other);
                    other.open();
                }
            }
            Membership.retireLost(name, others.stream().map(Store::register).toList());
        } finally {
            others.forEach(Store::close);
        }
    }
}
