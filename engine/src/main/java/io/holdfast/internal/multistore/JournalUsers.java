package io.holdfast.internal.multistore;

import io.holdfast.internal.model.MultiStoreTransaction.Step;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records in the databases which nodes may have Branches in the journals, so that a node which cannot open the journals
 * can still answer a recovery scan. The node that has the journals keeps the list. A name is added to a database before
 * any journal, and dropped from the journals first, so a journal's copy vouches for the databases'.
 */
final class JournalUsers {
    private static final String KEY = "journal-users";
    private static final String ANYBODY = "\0";
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final StoreGroup group;
    private final StoreVerifier verifier;
    private final Timeouts timeouts;
    private final List<Member> journals;
    private final List<Member> databases;
    private volatile @Nullable LocalMaster enrolledIn;
    private volatile boolean tidy;
    private CompletableFuture<?> round = Futures.done();

    JournalUsers(StoreGroup group, StoreVerifier verifier, Timeouts timeouts) {
        this.group = group;
        this.verifier = verifier;
        this.timeouts = timeouts;
        this.journals = group.members().stream()
                .filter(member -> member.store().isJournal())
                .toList();
        this.databases = group.members().stream()
                .filter(member -> !member.store().isJournal())
                .toList();
    }

    private boolean isNeeded() {
        return !journals.isEmpty() && !databases.isEmpty();
    }

    private Broker first() {
        return journals.get(0).broker();
    }

    private boolean isEnrolled() {
        LocalMaster master = enrolledIn;
        return master != null && master.isLive();
    }

    boolean mayPrepareIn(Broker store) {
        return !isNeeded() || isEnrolled() || store.settings().journalFolder().isEmpty();
    }

    CompletableFuture<Void> awaitEnrolment() {
        return timeouts.until(
                this::isEnrolled,
                () -> "Before a node first prepares a branch in a journal, it needs a database. "
                        + verifier.whyNot(databases.get(0)));
    }

    void start() {
        if (isNeeded()) {
            timeouts.tasks().later(Duration.ZERO, this::visit);
        }
    }

    private void visit() {
        LocalMaster master = journals.stream()
                .filter(journal -> verifier.isAdmitted(journal.name()))
                .flatMap(journal -> journal.broker().master().stream())
                .findFirst()
                .orElse(null);
        if (master != null && round.isDone() && !(isEnrolled() && tidy)) {
            round = isEnrolled() ? prune() : enrol(master);
        }
        timeouts.tasks().later(isEnrolled() || journals.get(0).isOutOfReach() ? RETRY : POLL, this::visit);
    }

    private CompletableFuture<Void> enrol(LocalMaster master) {
        tidy = false;
        return master.broker()
                .read(JournalUsers::namesIn)
                .thenCompose(listed -> {
                    Set<String> names = new TreeSet<>(listed.orElse(Set.of(ANYBODY)));
                    return names.add(first().nodeName())
                            ? addToAnyDatabase(names)
                                    .thenCompose(written -> write(master.broker(), listedThere -> names))
                            : Futures.done();
                })
                .thenRun(() -> enrolledIn = master);
    }

    private CompletableFuture<Void> addToAnyDatabase(Set<String> names) {
        CompletableFuture<Void> any = new CompletableFuture<>();
        Background.whenDone(
                Futures.all(inReach()
                        .map(database -> write(database.broker(), listed -> union(listed, names))
                                .thenRun(() -> any.complete(null)))),
                (all, failure) -> any.cancel(false));
        return any;
    }

    private static Set<String> union(Set<String> some, Set<String> more) {
        return Stream.concat(some.stream(), more.stream()).collect(Collectors.toCollection(TreeSet::new));
    }

    private Stream<Member> inReach() {
        return databases.stream()
                .filter(database -> verifier.isAdmitted(database.name())
                        && database.broker().isInTouch());
    }

    /** Keeps on the list this node, and the nodes that still have Branches in a journal. */
    private CompletableFuture<Void> prune() {
        if (!journals.stream().allMatch(journal -> verifier.isAdmitted(journal.name()))) {
            return Futures.done();
        }
        Set<String> names = new ConcurrentSkipListSet<>(Set.of(first().nodeName()));
        List<Member> reached = inReach().toList();
        return Futures.all(group.brokers().stream()
                        .filter(broker -> broker.settings().journalFolder().isPresent())
                        .map(journal -> journal.read(Store::branches)
                                .thenAccept(branches -> branches.stream()
                                        .filter(branch -> Step.of(branch.id()).isEmpty())
                                        .forEach(branch -> names.add(branch.nodeName())))))
                .thenCompose(read ->
                        Futures.all(journals.stream().map(journal -> write(journal.broker(), listed -> names))))
                .thenCompose(written ->
                        Futures.all(reached.stream().map(database -> write(database.broker(), listed -> names))))
                .thenRun(() -> tidy = names.size() == 1 && reached.equals(databases));
    }

    private static CompletableFuture<Void> write(Broker broker, UnaryOperator<Set<String>> edit) {
        return broker.read(store -> {
                    Register.Fact last = store.register().find(KEY).orElse(new Register.Fact(KEY, 0, ""));
                    Set<String> names =
                            edit.apply(Set.copyOf(last.value().lines().toList()));
                    List<Register.Fact> next =
                            List.of(new Register.Fact(KEY, last.version() + 1, String.join("\n", names)));
                    if (!last.value().equals(next.get(0).value())
                            && !store.register().offer(next).equals(next)) {
                        throw new StoreException(StoreException.Kind.CONFLICT, "Another node has changed " + KEY);
                    }
                    return true;
                })
                .thenAccept(written -> {});
    }

    private static Optional<Set<String>> namesIn(Store store) {
        return store.register()
                .find(KEY)
                .map(fact -> Set.copyOf(fact.value().lines().toList()));
    }

    /** Completes with the databases, if another node has the journals and only that node can have Branches in them. */
    CompletableFuture<Optional<List<Broker>>> databasesAlone() {
        if (!isNeeded() || !journals.get(0).isOutOfReach()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        String holder = first().status().master();
        Set<String> names = ConcurrentHashMap.newKeySet();
        return Futures.all(databases.stream()
                        .map(database -> verifier.await(database.name())
                                .thenCompose(broker -> broker.read(JournalUsers::namesIn))
                                .thenAccept(listed -> listed.ifPresent(names::addAll))))
                .thenApply(read -> Optional.of(
                                databases.stream().map(Member::broker).toList())
                        .filter(brokers -> names.equals(Set.of(holder)) && !holder.equals(first().nodeName())));
    }
}
