package io.holdfast.internal.admin;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.MultiStoreTransaction.Step;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Shows and settles one store's XA branches. A decision goes to the inbox, so no master need be running. */
public record BranchAdmin(Store store, String storeName, MasterClient master, Settings all) {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_NAMED = 5;

    /** Oldest first. Leaves out intents and commit records, which hold no message and are not for operators to decide. */
    private List<BranchSummary> summaries() {
        return store.branches().stream()
                .filter(branch -> Step.of(branch.id()).orElse(Step.PART) == Step.PART)
                .sorted(Comparator.comparingLong(BranchSummary::preparedAt))
                .toList();
    }

    /** The number of prepared branches, and the age of the oldest. */
    public record Doubt(int branches, long oldestAgeMillis) {}

    public Doubt doubt() {
        List<BranchSummary> prepared = summaries().stream()
                .filter(branch -> branch.state() == Branch.State.PREPARED)
                .toList();
        long age = prepared.isEmpty() ? 0 : now() - prepared.get(0).preparedAt();
        return new Doubt(prepared.size(), Math.max(0, age));
    }

    public List<BranchInfo> list(int limit) {
        return list(limit, Long.MIN_VALUE);
    }

    /** Each XA transaction is prepared for a moment, which an age leaves out. */
    public List<BranchInfo> list(int limit, long leastAgeMillis) {
        List<BranchSummary> branches = summaries();
        long now = now();
        return branches.stream()
                .filter(branch -> now - branch.preparedAt() >= leastAgeMillis)
                .limit(limit)
                .map(branch -> describe(branch, now))
                .toList();
    }

    /** An Xid may be in use again since an operator saw it listed. */
    public void checkIsListed(String xid, long preparedAt) {
        if (find(parse(xid)).preparedAt() != preparedAt) {
            throw missing(parse(xid));
        }
    }

    private long now() {
        return store.leaseRow().read().readAt();
    }

    boolean has(BranchId id) {
        return store.branches().stream().anyMatch(branch -> branch.id().equals(id));
    }

    /** Decides heuristically. The branch stays on record until {@link #forget}. */
    public BranchInfo decide(String xid, boolean commit) {
        BranchId id = parse(xid);
        if (id.isOfMigration()) {
            throw ofMigration(id);
        }
        BranchSummary before = find(id);
        if (before.state() == Branch.State.PREPARED) {
            readToDecide(before, commit).ifPresent(branch -> {
                checkIsOperators(branch);
                post(new InboxEntry.Decision(branch, commit, true));
            });
        }
        // Read again, since the transaction manager or another operator may have come first.
        BranchSummary after = find(id);
        if (after.state() != (commit ? Branch.State.HEURISTIC_COMMIT : Branch.State.HEURISTIC_ROLLBACK)) {
            throw Refusal.wrong(
                    "Branch %s is %s, which this command cannot change.".formatted(id, words(after.state())));
        }
        LOG.log(System.Logger.Level.INFO, "Branch %s is %s".formatted(id, words(after.state())));
        return describe(after, now());
    }

    /** A damaged branch can only be rolled back. The master then makes dead letters of the messages that it held. */
    private Optional<Branch> readToDecide(BranchSummary summary, boolean commit) {
        try {
            return store.branch(summary.id());
        } catch (StoreException e) {
            if (commit || e.kind() != Kind.DAMAGED) {
                throw e;
            }
            return Optional.of(withoutContent(summary));
        }
    }

    private static Branch withoutContent(BranchSummary summary) {
        return new Branch(summary.id(), summary.nodeName(), summary.preparedAt(), List.of(), List.of());
    }

    public BranchInfo forget(String xid) {
        BranchId id = parse(xid);
        BranchInfo last = describe(find(id), now());
        if (id.isOfMigration()) {
            throw ofMigration(id);
        }
        if (!store.forget(id)) {
            throw Refusal.wrong("Branch %s is still prepared. Commit it or roll it back first.".formatted(id));
        }
        LOG.log(System.Logger.Level.INFO, "An operator has dropped the record of branch " + id);
        return last;
    }

    /** Refuses a part of a multi-store transaction, as long as the store that decides the transaction is configured. */
    private void checkIsOperators(Branch branch) {
        MultiStoreTransaction multiStore = branch.multiStore();
        if (multiStore == null || branch.id().equals(multiStore.xid())) {
            return;
        }
        String decider = multiStore.decider();
        if (all.stores().stream().anyMatch(named -> named.name().equals(Placement.namedStoreOf(decider)))) {
            String advice = multiStore.xid() == null
                    ? "A running node settles it by itself."
                    : "Settle " + multiStore.xid() + " instead.";
            throw Refusal.wrong("Branch %s is part of a transaction that store '%s' decides. %s"
                    .formatted(branch.id(), decider, advice));
        }
    }

    private void post(InboxEntry.Decision decision) {
        try {
            master.post(InboxChange.of(decision));
        } catch (StoreException e) {
            if (e.kind() != Kind.REJECTED) {
                throw new StoreException(
                        e.kind(), "The decision may not be on record: see 'xa list'. " + e.getMessage(), e);
            }
        }
    }

    private BranchSummary find(BranchId id) {
        return store.branches().stream()
                .filter(branch -> branch.id().equals(id))
                .findFirst()
                .orElseThrow(() -> missing(id));
    }

    /** Without the migration's branch, the next run could not tell whether to commit the source's branch. */
    private static Refusal ofMigration(BranchId id) {
        return Refusal.wrong(
                "Branch %s is a migration's. Run 'holdfast migrate' again, which settles it.".formatted(id));
    }

    static Refusal missing(BranchId id) {
        return Refusal.wrong("The store has no branch %s. Its transaction manager may have settled it.".formatted(id));
    }

    static BranchId parse(String xid) {
        try {
            return BranchId.parse(xid.strip());
        } catch (IllegalArgumentException e) {
            throw Refusal.wrong(
                    "'%.300s' is not an Xid. Copy it from 'xa list': format:global:qualifier, the last two in hex."
                            .formatted(xid));
        }
    }

    private BranchInfo describe(BranchSummary summary, long now) {
        Branch branch = withoutContent(summary);
        String damage = "";
        try {
            branch = store.branch(summary.id()).orElse(branch);
        } catch (StoreException e) {
            e.rethrowUnless(Kind.DAMAGED);
            damage = e.getMessage();
        }
        List<MessageRef> consumed =
                branch.consumed().stream().map(Branch.Consumed::ref).toList();
        return new BranchInfo(
                summary.id().toString(),
                storeName,
                words(summary.state()),
                summary.nodeName(),
                summary.preparedAt(),
                Math.max(0, now - summary.preparedAt()),
                multiStoreOf(branch),
                shares(
                        branch.adds(),
                        Change.Add::destination,
                        add -> add.envelope().messageId()),
                shares(consumed, MessageRef::destination, ref -> "seq " + ref.sequence()),
                damage);
    }

    private static String multiStoreOf(Branch branch) {
        MultiStoreTransaction multiStore = branch.multiStore();
        if (multiStore == null) {
            return branch.id().isOfMigration() ? "Part of: a migration, which settles it when it is run again" : "";
        }
        Object whole = multiStore.xid() == null ? "a local transaction" : multiStore.xid();
        return branch.id().equals(multiStore.xid())
                ? "Also in: " + String.join(", ", multiStore.others())
                : "Part of: %s, which store '%s' decides".formatted(whole, multiStore.decider());
    }

    private static <T> List<BranchInfo.Share> shares(
            List<T> messages, Function<T, DestinationName> destination, Function<T, String> name) {
        return messages.stream()
                .collect(Collectors.groupingBy(destination, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> new BranchInfo.Share(
                        group.getKey().toString(),
                        group.getValue().size(),
                        group.getValue().stream().limit(MAX_NAMED).map(name).toList()))
                .toList();
    }

    private static String words(Branch.State state) {
        return switch (state) {
            case PREPARED -> BranchInfo.PREPARED;
            case HEURISTIC_COMMIT -> "committed by an operator";
            case HEURISTIC_ROLLBACK -> "rolled back by an operator";
        };
    }
}
