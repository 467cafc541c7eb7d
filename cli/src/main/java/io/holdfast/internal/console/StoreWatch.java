package io.holdfast.internal.console;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.BranchAdmin;
import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.admin.DeadLetterGroups;
import io.holdfast.internal.admin.DestinationList;
import io.holdfast.internal.admin.Sampler;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The readings of one store. Each is taken apart from the others, so that a slow count holds up no word on the master. */
final class StoreWatch {
    /** Past this age, a reading no longer says who is master. */
    static final Duration TRUSTED = Duration.ofSeconds(4);

    private static final long SILENCE_MILLIS = 2000;
    private static final long LISTED_BRANCH_MILLIS = 5000;
    private static final int MAX_BRANCHES = 100;

    /** Slow, because a database may lock an account after a few wrong passwords. */
    private static final long MISCONFIGURED_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** {@code listed} has the oldest, and none that is only passing through its commit. */
    record Branches(BranchAdmin.Doubt doubt, List<BranchInfo> listed) {}

    private final Administration admin;
    private final Settings settings;
    private final Consumer<Settings> onJournal;
    private final Sampler<StoreStatus> status;
    private final Sampler<StoreAdmin.Answer> answer;
    private final Sampler<Branches> branches;
    private final Sampler<DestinationList> list;
    private final Sampler<DestinationList.Counts> counts;
    private final Sampler<DeadLetterGroups> deadLetters;
    private @Nullable StoreAdmin opened;
    private @Nullable StoreException refusal;
    private long refusedAtNanos;

    /** @param onJournal hears of each journal of a single destination that this store has */
    StoreWatch(Administration admin, Settings settings, Executor threads, Consumer<Settings> onJournal) {
        this.admin = admin;
        this.settings = settings;
        this.onJournal = onJournal;
        LongSupplier clock = System::nanoTime;
        status = Sampler.cheap(this::readStatus, threads, clock);
        answer = Sampler.cheap(() -> store().askMaster(), threads, clock);
        branches = Sampler.cheap(() -> branchesOf(store().branches()), threads, clock);
        list = Sampler.costly(() -> store().list(), threads, clock);
        counts = Sampler.costly(() -> store().count(), threads, clock);
        deadLetters = Sampler.costly(() -> store().deadLetters(), threads, clock);
    }

    Settings settings() {
        return settings;
    }

    /** Opens the store at the first call that can. */
    synchronized StoreAdmin store() {
        if (refusal != null && System.nanoTime() - refusedAtNanos < MISCONFIGURED_RETRY_NANOS) {
            throw refusal;
        }
        try {
            opened = opened == null ? admin.open(settings) : opened;
            return opened;
        } catch (StoreException e) {
            noteRefusal(e);
            throw e;
        }
    }

    private synchronized void noteRefusal(StoreException failure) {
        if (failure.kind() == StoreException.Kind.MISCONFIGURED && !failure.equals(refusal)) {
            refusal = failure;
            refusedAtNanos = System.nanoTime();
        }
    }

    private StoreStatus readStatus() {
        StoreAdmin store = store();
        StoreStatus read;
        try {
            read = store.status();
        } catch (StoreException e) {
            noteRefusal(e);
            throw e;
        }
        Sampler.Reading<StoreStatus> before = status.reading();
        // The other readings were slow because of an outage, which is over.
        if (!before.failure().isEmpty() || before.waitedMillis() > SILENCE_MILLIS) {
            outdate();
        }
        admin.journalsIn(store).forEach(onJournal);
        return read;
    }

    private static Branches branchesOf(BranchAdmin branches) {
        return new Branches(branches.doubt(), branches.list(MAX_BRANCHES, LISTED_BRANCH_MILLIS));
    }

    /** Begins the readings that are due. */
    Stream<CompletableFuture<?>> refresh(boolean withDeadLetters) {
        Stream<Sampler<?>> wanted = Stream.of(status, answer, branches, list, counts);
        return Stream.concat(wanted, withDeadLetters ? Stream.of(deadLetters) : Stream.empty())
                .map(Sampler::refresh);
    }

    /** For after a change. */
    void outdate() {
        Stream.of(status, answer, branches, list, counts, deadLetters).forEach(Sampler::outdate);
    }

    StoreView view() {
        Sampler.Reading<StoreAdmin.Answer> heard = answer.reading();
        Optional<StoreAdmin.Answer> recent = heard.within(TRUSTED.multipliedBy(2));
        boolean silent = heard.waitedMillis() > SILENCE_MILLIS
                || recent.filter(StoreAdmin.Answer::silent).isPresent();
        return new StoreView(
                settings,
                status.reading(),
                silent ? Optional.empty() : recent.map(StoreAdmin.Answer::report),
                silent,
                branches.reading(),
                list.reading(),
                counts.reading(),
                deadLetters.reading());
    }
}
