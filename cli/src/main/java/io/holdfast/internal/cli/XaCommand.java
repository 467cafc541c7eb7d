package io.holdfast.internal.cli;

import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.BranchSummary;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.Span;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.internal.write.BatchWindow;
import io.holdfast.internal.write.Outbox;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Shows and settles the branches in doubt. It never takes the lease, so it works beside a live master. */
@Command(
        name = "xa",
        description = "Lists and settles XA branches that are in doubt.",
        synopsisSubcommandLabel = "COMMAND")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class XaCommand {
    private static final String XID = "The branch, as 'xa list' shows it.";

    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Command(name = "list", description = "Shows each branch with its state, age, node and contents, oldest first.")
    void list() {
        AtomicBoolean any = new AtomicBoolean();
        root.eachStore((settings, store) -> {
            LeaseState lease = store.leaseRow().read();
            StatusCommand.incompleteness(lease).ifPresent(spec.commandLine().getErr()::println);
            store.branches().stream()
                    .filter(branch -> !BranchLines.isBookkeeping(branch))
                    .sorted(Comparator.comparingLong(BranchSummary::preparedAt))
                    .forEach(branch -> {
                        any.set(true);
                        show(branch, settings, store);
                    });
        });
        if (!any.get()) {
            out().println("No branch is in doubt.");
        }
    }

    private void show(BranchSummary branch, Settings settings, Store store) {
        BranchLines.of(
                        branch,
                        store,
                        settings.storeName(),
                        store.leaseRow().read().readAt())
                .forEach(out()::println);
    }

    @Command(
            name = "commit",
            description =
                    "Commits a branch in place of its transaction manager. It stays listed until it is forgotten.")
    void commit(@Parameters(paramLabel = "XID", description = XID) String xid) {
        decide(parse(xid), true);
    }

    @Command(
            name = "rollback",
            description =
                    "Rolls a branch back in place of its transaction manager. It stays listed until it is forgotten.")
    void rollback(@Parameters(paramLabel = "XID", description = XID) String xid) {
        decide(parse(xid), false);
    }

    @Command(name = "forget", description = "Drops the record of a branch that was settled with this command.")
    void forget(@Parameters(paramLabel = "XID", description = XID) String xid) {
        BranchId id = parse(xid);
        withStoreOf(id, (settings, store) -> {
            List<String> shown = BranchLines.of(
                    find(store, id),
                    store,
                    settings.storeName(),
                    store.leaseRow().read().readAt());
            if (!store.forget(id)) {
                throw wrong("Branch %s is still prepared. Commit it or roll it back first.".formatted(id));
            }
            shown.forEach(out()::println);
            out().println("Forgotten.");
        });
    }

    private void decide(BranchId id, boolean commit) {
        withStoreOf(id, (settings, store) -> {
            BranchSummary before = find(store, id);
            if (before.state() == Branch.State.PREPARED) {
                store.branch(id).ifPresent(branch -> {
                    checkIsOperators(branch);
                    post(store, new Post.Decision(branch, commit, true));
                });
            }
            // Read again, since its transaction manager or another operator may have come first.
            BranchSummary after = find(store, id);
            if (after.state() != (commit ? Branch.State.HEURISTIC_COMMIT : Branch.State.HEURISTIC_ROLLBACK)) {
                throw wrong("Branch %s is %s, which this command cannot change."
                        .formatted(id, BranchLines.words(after.state())));
            }
            show(after, settings, store);
            out().println(
                            "The master applies this, now or when there is one. Use 'xa forget' once no transaction manager will ask.");
        });
    }

    /** A part follows the store that decides for it, for as long as there is that store. */
    private void checkIsOperators(Branch branch) {
        Span span = branch.span();
        if (span != null
                && !branch.id().equals(span.head())
                && root.readSettings().stores().stream()
                        .anyMatch(store -> store.name().equals(Placement.namedStoreOf(span.decider())))) {
            throw wrong("Branch %s is part of a transaction that store '%s' decides. %s"
                    .formatted(
                            branch.id(),
                            span.decider(),
                            span.head() == null
                                    ? "A running node settles it by itself."
                                    : "Settle " + span.head() + " instead."));
        }
    }

    private void post(Store store, Post.Decision decision) {
        Scheduler scheduler = ThreadScheduler.onDaemonThreads();
        Holder self = Holder.inThisProcess("cli", scheduler.uniqueId());
        Duration patience = root.readSettings().millis(Setting.CALL_TIMEOUT_MILLIS);
        Outbox outbox = new Outbox(store, self, patience, BatchWindow.NONE, scheduler);
        try {
            outbox.submit(Change.posting(decision))
                    .orTimeout(2 * patience.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            StoreException failure = StoreException.of(e);
            if (failure.kind() != Kind.REJECTED) {
                throw new StoreException(
                        failure.kind(),
                        "The decision may not be on record: see 'xa list'. " + failure.getMessage(),
                        failure);
            }
        } finally {
            var unused = outbox.stop();
        }
        store.roster().leave(self);
    }

    private BranchSummary find(Store store, BranchId id) {
        return store.branches().stream()
                .filter(branch -> branch.id().equals(id))
                .findFirst()
                .orElseThrow(() -> missing(id));
    }

    private ParameterException missing(BranchId id) {
        return wrong("The store has no branch %s. Its transaction manager may have settled it.".formatted(id));
    }

    private BranchId parse(String xid) {
        try {
            return BranchId.parse(xid.strip());
        } catch (IllegalArgumentException e) {
            throw wrong("'%.300s' is not an Xid. Copy it from 'xa list': format:global:qualifier, the last two in hex."
                    .formatted(xid));
        }
    }

    private ParameterException wrong(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    private void withStoreOf(BranchId id, BiConsumer<Settings, Store> work) {
        AtomicBoolean found = new AtomicBoolean();
        AtomicBoolean done = new AtomicBoolean();
        try {
            root.eachStore((settings, store) -> {
                if (store.branches().stream().anyMatch(branch -> branch.id().equals(id))) {
                    found.set(true);
                    work.accept(settings, store);
                    done.set(true);
                }
            });
        } catch (StoreException e) {
            // Another store may be down, which is no matter once the branch has been dealt with.
            if (!done.get()) {
                throw e;
            }
        }
        if (!found.get()) {
            throw missing(id);
        }
    }

    private PrintWriter out() {
        return spec.commandLine().getOut();
    }
}
