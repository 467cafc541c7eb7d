package io.holdfast.internal.cli;

import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.Text;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Reads the Store directly, so that it works beside a live master. */
@Command(name = "status", description = "Shows the master, the lease and each queue's depth. It never takes the lease.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Runnable {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    private boolean begun;

    @Override
    public void run() {
        root.eachStore(this::show);
    }

    private void show(Settings settings, Store store) {
        StoreInfo info = store.open();
        LeaseState lease = store.leaseRow().read();
        if (!store.servesStandbys() && lease.liveHolder().isPresent()) {
            describe(settings, info, lease, lease.liveHolder());
            line("Queues", "not shown, since only the master can read a journal");
            return;
        }
        // An embedded database that this process could open has no live master, whatever a crash left in the row.
        Optional<Holder> master = lease.liveHolder().filter(holder -> !info.singleProcess());
        describe(settings, info, lease, master);
        master.ifPresent(holder -> line("Lease left", lease.timeLeft().toMillis() + " ms"));
        line(
                "In doubt",
                count(
                        store.branches().stream()
                                .filter(branch ->
                                        branch.state() == Branch.State.PREPARED && !BranchLines.isBookkeeping(branch))
                                .count(),
                        "branch",
                        "branches"));
        for (Depth depth : store.depths()) {
            String held = depth.held() == 0 ? "" : ", " + depth.held() + " in doubt";
            line(
                    "Queue",
                    (depth.destination().kind() == DestinationName.Kind.QUEUE
                                    ? depth.destination().name()
                                    : depth.destination())
                            + ": " + count(depth.messages(), "message", "messages") + held);
        }
    }

    private void describe(Settings settings, StoreInfo info, LeaseState lease, Optional<Holder> master) {
        if (begun) {
            spec.commandLine().getOut().println();
        }
        begun = true;
        line("Store", settings.describeStore());
        line("Store id", info.id());
        line("Dialect", info.dialect());
        line("Format", info.formatVersion());
        info.warnings().forEach(warning -> line("Warning", warning));
        incompleteness(lease).ifPresent(warning -> line("Warning", warning));
        line("Master", master.map(Holder::nodeName).orElse("none"));
        line("Epoch", lease.epoch());
    }

    static Optional<String> incompleteness(LeaseState lease) {
        return Optional.ofNullable(lease.mark())
                .map(mark -> "This shows the database alone, and " + mark.describe() + ".");
    }

    static String count(long number, String one, String many) {
        return number + " " + (number == 1 ? one : many);
    }

    private void line(String label, Object value) {
        spec.commandLine().getOut().printf("%-11s %s%n", label + ":", Text.printable(value.toString()));
    }
}
