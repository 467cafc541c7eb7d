package io.holdfast.internal.cli;

import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Takes a store out of a group. */
@Command(
        name = "retire",
        description =
                "Relocates all that a store has, so that it can be removed from the settings. Stop every node first.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RetireCommand extends Subcommand {

    @Parameters(paramLabel = "STORE", description = "The NAME in stores.NAME.*, or default.")
    private String store;

    @Option(names = "--lost", description = "The store is gone for good. The others give up whatever it held.")
    private boolean lost;

    @Override
    int run(Output out) {
        String name = store.toLowerCase(Locale.ROOT);
        try (Output.Listing<RelocateCommand.Moved> listing = out.listing(moved -> out.line(moved.words()))) {
            if (lost) {
                giveUp(name);
            } else {
                RelocateCommand.withRelocation(
                        root(),
                        relocation -> relocation.retire(
                                name,
                                (place, moved) -> listing.add(new RelocateCommand.Moved(
                                        place.destination().toString(), place.namedStore(), moved))));
            }
        }
        out.line("Store '%s' is retired. Remove it from the settings%s before a node starts."
                .formatted(name, lost ? ", or give it a new place," : ""));
        return ExitCode.DONE;
    }

    private void giveUp(String name) {
        List<Store> others = new ArrayList<>();
        try {
            for (Settings settings : root().settings().ofNode().ofEachStore()) {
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
