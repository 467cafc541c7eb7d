package io.holdfast.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.ScriptedStore;
import io.holdfast.internal.work.ManualScheduler;
import io.holdfast.locker.Locker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LeaseKeeperTest {
    private static final Duration TERM = Duration.ofSeconds(10);
    private static final Duration MOMENT = Duration.ofSeconds(1);
    private static final Holder OTHER = new Holder("b", "another JVM", "1");

    private final ManualScheduler scheduler = new ManualScheduler();
    private final ScriptedStore store = new ScriptedStore();
    private final List<String> events = new ArrayList<>();
    private final List<Role> roles = new ArrayList<>();
    private Supplier<Optional<String>> breakdown = Optional::empty;
    private Runnable activation = () -> {};
    private Lease lease;
    private long confirmedUntilNanos;
    private NodeStatus status;

    private LeasePolicy claims = seen -> true;
    private boolean canBeMaster = true;

    private LeaseKeeper start() {
        Settings settings = Settings.of(Map.of(
                "storeUrl",
                "jdbc:test:",
                "nodeName",
                "a",
                "canBeMaster",
                Boolean.toString(canBeMaster),
                "locker",
                store.locker == null ? "lease" : "row-lock"));
        LeaseKeeper keeper = new LeaseKeeper(
                store, Holder.inThisProcess("a", "0"), settings, scheduler, claims, new LeaseKeeper.Listener() {
                    @Override
                    public void unwanted() {
                        events.add("unwanted");
                    }

                    @Override
                    public void promoted(Lease won) {
                        activation.run();
                        lease = won;
                        events.add("promoted " + won.epoch());
                    }

                    @Override
                    public void confirmed(long untilNanos) {
                        confirmedUntilNanos = untilNanos;
                    }

                    @Override
                    public Optional<String> breakdown() {
                        return breakdown.get();
                    }

                    @Override
                    public void demoted(String reason) {
                        events.add("demoted");
                    }

                    @Override
                    public void changed(NodeStatus next) {
                        status = next;
                        roles.add(next.role());
                    }
                });
        keeper.start();
        scheduler.run();
        return keeper;
    }

    private void otherNodeTakesTheLease() {
        store.holder = OTHER;
        store.epoch++;
        store.expiresAt = store.clockMillis + TERM.toMillis();
    }

    @Test
    void standsByUntilTheLeaseRunsOutByTheStoresClockAlone() {
        otherNodeTakesTheLease();
        start();
        scheduler.advance(Duration.ofMinutes(10));
        assertThat(status.role()).isEqualTo(Role.STANDBY);
        assertThat(status.master()).isEqualTo("b");

        store.clockMillis += TERM.toMillis();
        scheduler.advance(MOMENT);

        assertThat(status.role()).isEqualTo(Role.MASTER);
        assertThat(events).containsExactly("promoted 2");
    }

    @Test
    void stepsDownWhenARenewalIsRefused() {
        start();
        otherNodeTakesTheLease();

        scheduler.advance(TERM.dividedBy(2));

        assertThat(events).containsExactly("promoted 1", "demoted");
        assertThat(status.role()).isEqualTo(Role.STANDBY);
    }

    @Test
    void aNodeThatCannotBeMasterStopsUsingAStoreThatItsPolicyRefuses() {
        AtomicBoolean relocated = new AtomicBoolean();
        claims = seen -> {
            if (relocated.get()) {
                throw StoreException.misconfigured("Destinations have been relocated");
            }
            return true;
        };
        canBeMaster = false;
        start();
        assertThat(status.role()).isEqualTo(Role.STANDBY);

        relocated.set(true);
        scheduler.advance(MOMENT);

        assertThat(status.role()).isEqualTo(Role.MISCONFIGURED);
        assertThat(events).isEmpty();
    }

    @Test
    void keepsItsEpochThroughAShortOutageAndStartsANewOneAfterALongOne() {
        start();
        store.failure = new StoreException(Kind.UNAVAILABLE, "down");
        scheduler.advance(TERM.minus(MOMENT));
        store.failure = null;
        scheduler.advance(MOMENT);
        assertThat(events).containsExactly("promoted 1");

        store.failure = new StoreException(Kind.UNAVAILABLE, "down");
        scheduler.advance(TERM.plus(MOMENT));
        assertThat(status.role()).isEqualTo(Role.UNAVAILABLE);
        store.failure = null;
        scheduler.advance(MOMENT);

        assertThat(events).containsExactly("promoted 1", "demoted", "promoted 2");
    }

    @Test
    void givesTheLeaseUpAndSaysWhyWhenItCannotActivate() {
        activation = () -> {
            throw new OutOfMemoryError("no thread to be had");
        };

        start();

        assertThat(store.holder).isNull();
        assertThat(status.role()).isEqualTo(Role.UNAVAILABLE);
        assertThat(status.summary()).contains("no thread to be had");
    }

    @Test
    void retriesAWrongPasswordOnlySlowly() {
        store.failure = new StoreException(Kind.MISCONFIGURED, "Correct storePassword");
        start();
        scheduler.advance(Duration.ofSeconds(59));
        assertThat(store.calls).isOne();
        assertThat(status.role()).isEqualTo(Role.MISCONFIGURED);

        store.failure = null;
        scheduler.advance(MOMENT);

        assertThat(status.role()).isEqualTo(Role.MASTER);
    }

    @Test
    void doesNotWaitForADeadProcessOnAStoreThatOnlyOneCanOpen() {
        store.singleProcess = true;
        otherNodeTakesTheLease();

        start();

        assertThat(events).containsExactly("promoted 2");
    }

    @Test
    void resignsOnlyTheEpochThatWasNamed() {
        LeaseKeeper keeper = start();
        Lease first = lease;
        keeper.resign(first, "test");
        scheduler.run();
        keeper.resign(first, "late");
        scheduler.run();
        assertThat(events).containsExactly("promoted 1", "demoted", "promoted 2");

        keeper.resign(lease, "test");
        keeper.resign(first, "later still");
        scheduler.run();
        assertThat(events).endsWith("demoted", "promoted 3");
    }

    @Test
    void vouchesForOneTermFromItsLastRenewalAndForNoTimeAfterAFailure() {
        start();
        scheduler.advance(TERM);
        assertThat(confirmedUntilNanos).isEqualTo(scheduler.nanoTime() + TERM.toNanos());

        store.failure = new StoreException(Kind.UNAVAILABLE, "down");
        scheduler.advance(TERM.dividedBy(2));

        assertThat(confirmedUntilNanos - scheduler.nanoTime()).isNotPositive();
    }

    @Test
    void cutsTheLeaseShortOnceForASessionThatIsGone() {
        otherNodeTakesTheLease();
        store.session = "7";
        start();
        scheduler.advance(MOMENT);
        assertThat(store.challenges).isZero();

        store.sessionLives = false;
        scheduler.advance(MOMENT);
        assertThat(store.expiresAt).isEqualTo(Election.CHALLENGE.toMillis());

        // The master answers from the same session, which this node evidently cannot see.
        store.expiresAt = TERM.toMillis();
        scheduler.advance(TERM);
        assertThat(store.challenges).isOne();
        assertThat(events).isEmpty();
    }

    @Test
    void stopsChallengingAMasterWhoseSessionsAreNeverSeenToLive() {
        otherNodeTakesTheLease();
        store.sessionLives = false;
        start();

        for (int session = 0; session < 5; session++) {
            store.session = Integer.toString(session);
            store.expiresAt = TERM.toMillis();
            scheduler.advance(MOMENT);
        }

        assertThat(store.challenges).isEqualTo(2);
    }

    @Test
    void asMasterAnswersAChallengeInTime() {
        store.session = "7";
        start();
        store.expiresAt = Election.CHALLENGE.toMillis();

        scheduler.advance(Election.CHALLENGE.dividedBy(2));

        assertThat(store.renewals).isOne();
        assertThat(store.expiresAt).isEqualTo(TERM.toMillis());
    }

    @Test
    void releasesTheLeaseAndClosesTheStoreOnStop() {
        CompletableFuture<Void> stopped = start().stop();

        scheduler.run();

        assertThat(stopped).isCompleted();
        assertThat(store.holder).isNull();
        assertThat(store.closed).isTrue();
        assertThat(status.role()).isEqualTo(Role.STOPPED);
    }

    /** Has a Locker elect this node whoever holds the lease, and returns the calls that it gets. */
    private List<String> electAlways() {
        List<String> calls = new ArrayList<>();
        store.locker = new Locker() {
            @Override
            public void open(String nodeName, UUID storeId, Duration term) {
                calls.add("open " + nodeName);
            }

            @Override
            public boolean tryAcquire(boolean leaseIsFree) {
                calls.add("acquire");
                return true;
            }

            @Override
            public void release() {
                calls.add("release");
            }

            @Override
            public void close() {
                calls.add("close");
            }
        };
        return calls;
    }

    @Test
    void givesTheLockerBackAfterALostClaimALongOutageAndAStop() {
        List<String> calls = electAlways();
        store.losesClaims = true;
        LeaseKeeper keeper = start();
        assertThat(calls).containsExactly("open a", "acquire", "release");

        calls.clear();
        store.losesClaims = false;
        scheduler.advance(MOMENT);
        assertThat(calls).containsExactly("acquire");

        store.failure = new StoreException(StoreException.Kind.UNAVAILABLE, "down");
        scheduler.advance(TERM);
        assertThat(calls).containsExactly("acquire", "release");

        calls.clear();
        store.failure = null;
        scheduler.advance(MOMENT);
        var stopped = keeper.stop();
        scheduler.run();
        assertThat(stopped).isCompleted();
        assertThat(calls).containsExactly("acquire", "release", "close");
    }

    @Test
    void leavesItsSuccessorOneTermWhateverTheLockerSays() {
        electAlways();
        start();
        otherNodeTakesTheLease();

        scheduler.advance(TERM.minus(MOMENT));
        assertThat(status.master()).isEqualTo("b");
        scheduler.advance(MOMENT.multipliedBy(2));

        assertThat(events).containsExactly("promoted 1", "demoted", "promoted 3");
    }

    @Test
    void afterAHandoverLeavesTheLeaseFreeForOneTermAndTellsEachRole() {
        start().handOver(lease, "asked");

        scheduler.advance(TERM.minus(MOMENT));
        assertThat(store.holder).isNull();
        assertThat(status.summary()).contains("no node is master");
        scheduler.advance(MOMENT.multipliedBy(2));

        assertThat(roles).containsExactly(Role.STARTING, Role.MASTER, Role.STARTING, Role.STANDBY, Role.MASTER);
    }

    @Test
    void renewsFourTimesInATermWhileNobodyChallengesIt() {
        start();
        scheduler.advance(TERM);
        assertThat(store.renewals).isEqualTo(4);

        store.session = "mine";
        scheduler.advance(TERM);
        assertThat(store.renewals).isEqualTo(8);
    }

    @Test
    void findsOutAtItsNextLookThatItWasDeposed() {
        store.session = "mine";
        start();
        otherNodeTakesTheLease();

        scheduler.advance(Duration.ofMillis(250));

        assertThat(events).containsExactly("promoted 1", "demoted");
    }

    @Test
    void challengesEachNewMasterAfresh() {
        store.sessionLives = false;
        otherNodeTakesTheLease();
        start();

        for (int master = 1; master <= 4; master++) {
            otherNodeTakesTheLease();
            store.session = "session " + master;
            scheduler.advance(MOMENT);
            assertThat(store.challenges).isEqualTo(master);
        }
    }

    @Test
    void takesAndKeepsOnlyALeaseThatItsClaimsWant() {
        var wishes = new LeasePolicy() {
            Optional<String> behind = Optional.of("b");
            boolean wanted;
            boolean unreachable;

            @Override
            public Optional<String> standsBehind() {
                return behind;
            }

            @Override
            public boolean wants(LeaseState seen) {
                return wanted;
            }

            @Override
            public boolean keeps() {
                return wanted;
            }

            @Override
            public void unreachable() {
                unreachable = true;
            }
        };
        claims = wishes;
        start();
        assertThat(status.master()).isEqualTo("b");
        assertThat(store.calls).isZero();

        wishes.behind = Optional.empty();
        scheduler.advance(MOMENT);
        assertThat(status.master()).isEmpty();
        assertThat(events).isEmpty();

        wishes.wanted = true;
        scheduler.advance(MOMENT);
        wishes.wanted = false;
        scheduler.advance(TERM.dividedBy(4));
        assertThat(events).containsExactly("promoted 1", "unwanted");

        store.failure = new StoreException(StoreException.Kind.UNAVAILABLE, "down");
        scheduler.advance(TERM.dividedBy(4));
        assertThat(wishes.unreachable).isTrue();
    }

    @Test
    void startsANewEpochWhenTheWorkOfTheLastHasBrokenDown() {
        start();
        breakdown = () -> Optional.of("broken").filter(reason -> lease.epoch() == 1);

        scheduler.advance(MOMENT);

        assertThat(events).containsExactly("promoted 1", "demoted", "promoted 2");
    }

    @Test
    void startsANewEpochAfterAStepThatAFullHeapCutShort() {
        start();
        breakdown = () -> {
            throw new OutOfMemoryError("scripted");
        };
        assertThatThrownBy(() -> scheduler.advance(MOMENT)).isInstanceOf(OutOfMemoryError.class);

        breakdown = Optional::empty;
        scheduler.wakeAll();
        scheduler.advance(MOMENT);

        assertThat(events).containsExactly("promoted 1", "demoted", "promoted 2");
        assertThat(status.role()).isEqualTo(Role.MASTER);
    }
}
