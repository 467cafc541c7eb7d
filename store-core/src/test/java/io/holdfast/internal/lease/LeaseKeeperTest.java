package io.holdfast.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.ScriptedStore;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.work.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LeaseKeeperTest {
    private static final Duration TERM = Duration.ofSeconds(10);
    private static final Duration MOMENT = Duration.ofSeconds(1);
    private static final Holder OTHER = new Holder("b", "another JVM", "1");

    private final ManualScheduler scheduler = new ManualScheduler();
    private final ScriptedStore store = new ScriptedStore();
    private final List<String> events = new ArrayList<>();
    private Runnable activation = () -> {};
    private Lease lease;
    private long confirmedUntilNanos;
    private NodeStatus status;

    private LeaseKeeper start() {
        Settings settings = Settings.of(Map.of("storeUrl", "jdbc:test:", "nodeName", "a"));
        LeaseKeeper keeper = new LeaseKeeper(
                store, Holder.inThisProcess("a", "0"), settings, scheduler, seen -> true, new LeaseKeeper.Listener() {
                    @Override
                    public void unwanted() {}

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
                    public void demoted(String reason) {
                        events.add("demoted");
                    }

                    @Override
                    public void changed(NodeStatus next) {
                        status = next;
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
}
