package io.holdfast.internal.cli;

import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.store.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Takes a store out of a group. */
@Command(
        name = "retire",
        description =
                "Relocates all that a store has, so that it can be removed from the settings. Stop every node first.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RetireCommand implements Runnable {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "STORE", description = "The NAME in stores.NAME.*, or default.")
    private String store;

    @Option(names = "--lost", description = "The store is gone for good. The others give up whatever it held.")
    private boolean lost;

    @Override
    public void run() {
        String name = store.toLowerCase(Locale.ROOT);
        if (lost) {
            giveUp(name);
        } else {
            RelocateCommand.withRelocation(
                    root,
                    relocation -> relocation.retire(
                            name,
                            (place, moved) ->
                                    RelocateCommand.report(spec, place.destination(), place.namedStore(), moved)));
        }
        spec.commandLine()
                .getOut()
                .println("Store '%s' is retired. Remove it from the settings%s before a node starts."
                        .formatted(Text.printable(name), lost ? ", or give it a new place," : ""));
    }

    private void giveUp(String name) {
        List<Store> others = new ArrayList<>();
        try {
            for (Settings settings : root.allSettings().ofEachStore()) {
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
