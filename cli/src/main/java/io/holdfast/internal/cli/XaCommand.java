package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.BranchAdmin;
import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Shows and settles the branches in doubt. Never takes the lease, and so works beside a live master. */
@Command(
        name = "xa",
        description = "Lists and settles XA branches that are in doubt.",
        synopsisSubcommandLabel = "COMMAND",
        addMethodSubcommands = false)
final class XaCommand {
    private static final String XID = "The branch, as 'xa list' shows it.";
    private static final String APPLIED =
            "The master applies this, now or when there is one. Use 'xa forget' once no transaction manager will ask.";

    @Command(name = "list", description = "Shows each branch with its state, age, node and contents, oldest first.")
    static void list(@Mixin Invocation call) {
        Output out = call.out();
        try (Administration admin = call.administration();
                Output.Listing<BranchInfo> listing = out.listing(branch -> out.text(describe(branch)))) {
            admin.each(store -> {
                store.incompleteness().ifPresent(out::warn);
                store.branches().list(Integer.MAX_VALUE).forEach(listing::add);
            });
            if (listing.count() == 0) {
                out.line("No branch is in doubt.");
            }
        }
    }

    @Command(
            name = "commit",
            description =
                    "Commits a branch in place of its transaction manager. It stays listed until it is forgotten.")
    static void commit(@Mixin Invocation call, @Parameters(paramLabel = "XID", description = XID) String xid) {
        apply(call, xid, branches -> branches.decide(xid, true), APPLIED);
    }

    @Command(
            name = "rollback",
            description =
                    "Rolls a branch back in place of its transaction manager. It stays listed until it is forgotten.")
    static void rollback(@Mixin Invocation call, @Parameters(paramLabel = "XID", description = XID) String xid) {
        apply(call, xid, branches -> branches.decide(xid, false), APPLIED);
    }

    @Command(name = "forget", description = "Drops the record of a branch that was settled with this command.")
    static void forget(@Mixin Invocation call, @Parameters(paramLabel = "XID", description = XID) String xid) {
        apply(call, xid, branches -> branches.forget(xid), "Forgotten.");
    }

    private static void apply(Invocation call, String xid, Function<BranchAdmin, BranchInfo> change, String done) {
        try (Administration admin = call.administration()) {
            BranchInfo branch = change.apply(admin.branchesWith(xid));
            call.out().result(branch, describe(branch) + "\n" + done);
        }
    }

    private static String describe(BranchInfo branch) {
        List<String> lines = new ArrayList<>(List.of(
                "State: " + branch.state(),
                "Age: %s, since %s".formatted(Formats.age(branch.ageMillis()), Formats.time(branch.preparedAt())),
                "Node: " + branch.node()));
        if (!branch.store().isEmpty()) {
            lines.add("Store: " + branch.store());
        }
        if (!branch.span().isEmpty()) {
            lines.add(branch.span());
        }
        branch.sends().forEach(share -> lines.add("Sends: " + describe(share, "to")));
        branch.consumes().forEach(share -> lines.add("Consumes: " + describe(share, "from")));
        if (!branch.damage().isEmpty()) {
            lines.add("Damaged: " + branch.damage());
        }
        return lines.stream()
                .map(line -> line.split(": ", 2))
                .map(parts -> "\n  %-9s %s".formatted(parts[0] + ":", Text.printable(parts[1])))
                .collect(Collectors.joining("", branch.xid(), ""));
    }

    private static String describe(BranchInfo.Share share, String direction) {
        String ids = String.join(", ", share.first())
                + (share.messages() > share.first().size() ? ", ..." : "");
        return "%s %s %s: %s".formatted(Formats.messages(share.messages()), direction, share.destination(), ids);
    }
}
