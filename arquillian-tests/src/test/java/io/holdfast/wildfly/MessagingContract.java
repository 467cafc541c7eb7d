package io.holdfast.wildfly;

import static io.holdfast.wildfly.probe.Ending.COMMIT;
import static io.holdfast.wildfly.probe.Ending.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.probe.Meeting;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an application gets, on any store and however the adapter is deployed. */
abstract class MessagingContract extends ServerSuite {
    @Test
    void commitGivesTheRowAndTheMessage() throws Exception {
        probe.writeAndSend("commits", "committed", COMMIT);

        assertThat(probe.rows("committed")).containsExactly("sent");
        assertThat(probe.drain("commits")).containsExactly("committed");
    }

    @Test
    void rollbackGivesNeither() throws Exception {
        probe.writeAndSend("rollbacks", "rolled-back", ROLLBACK);

        assertThat(probe.rows("rolled-back")).isEmpty();
        assertThat(probe.drain("rollbacks")).isEmpty();
    }

    @Test
    void mdbCommitsItsRowAndItsAnswer() throws Exception {
        probe.send("work", "plain");

        probe.assertHandledOnce("plain");
        assertThat(probe.rows("plain-tries")).containsExactly("1 fresh");
    }

    @Test
    void failingMdbGetsTheMessageAgainAndItsFirstTryLeavesNothing() throws Exception {
        probe.send("work", "fail-once");

        probe.assertHandledOnce("fail-once");
        assertThat(probe.rows("fail-once-tries")).containsExactly("1 fresh", "2 redelivered");
    }

    @Test
    void beanManagedMdbGetsTheMessageUntilItReturns() throws Exception {
        probe.send("bean-managed-work", "bean-managed");

        probe.assertHandledOnce("bean-managed");
        assertThat(probe.rows("bean-managed-tries")).containsExactly("1 fresh", "2 redelivered");
    }

    @Test
    void messageThatAlwaysFailsIsDeadLettered() throws Exception {
        probe.send("work", "fail-always");

        List<String> dead = probe.call("dead-letter");
        assertThat(dead).startsWith("fail-always", "It was delivered 3 times, and maxDeliveries is 3");
        assertThat(Long.parseLong(dead.get(2)))
                .as("milliseconds, with the back-off")
                .isGreaterThanOrEqualTo(1000);
        assertThat(probe.rows("fail-always-tries")).containsExactly("1 fresh", "2 redelivered", "3 redelivered");
        assertThat(probe.rows("fail-always")).isEmpty();
        assertThat(probe.drain("fail-always-answers")).isEmpty();
    }

    @Test
    void mdbsRunConcurrentlyOnAnAdministeredQueue() throws Exception {
        for (int i = 0; i < Meeting.SIZE; i++) {
            probe.send(i % 2 == 0 ? Meeting.QUEUE : "meeting-room", "meeting");
        }

        probe.awaitRows("meeting", "met", "met", "met", "met");
    }

    @Test
    void producerKeptOpenJoinsEachUserTransaction() throws Exception {
        probe.sendInTurn("turns", COMMIT, ROLLBACK, COMMIT);

        assertThat(probe.drain("turns")).containsExactly("turns-0", "turns-2");
        assertThat(probe.rows("turns-0")).containsExactly("sent");
        assertThat(probe.rows("turns-1")).isEmpty();
        assertThat(probe.rows("turns-2")).containsExactly("sent");
    }

    @Test
    void connectionFromOutsideTheTransactionIsRefusedInsideIt() throws Exception {
        List<String> sendAndReceive = probe.lendContext("lent");

        assertThat(probe.drain("lent")).containsExactly("before", "after");
        assertThat(sendAndReceive)
                .hasSize(2)
                .allSatisfy(outcome -> assertThat(outcome)
                        .contains("IllegalStateRuntimeException", "Create the connection or JMSContext inside"));
    }

    @Test
    void connectionCarriedIntoANewTransactionStaysInItsOwn() throws Exception {
        probe.lendToNewTransaction("nested");

        assertThat(probe.rows("nested")).containsExactly("sent");
        assertThat(probe.drain("nested")).containsExactly("by the injected context");
    }

    @Test
    void sendAfterTheTransactionTimedOutFailsAndCommitsNothing() throws Exception {
        assertThat(probe.sendLate("late")).containsExactly("held producer refused", "injected context refused");

        assertThat(probe.drain("late")).isEmpty();
        assertThat(probe.rows("late")).isEmpty();
    }

    @Test
    void messagesSurviveARestartInOrderAndConsumedOnesStayGone() throws Exception {
        probe.send("kept", "consumed");
        assertThat(probe.drain("kept")).containsExactly("consumed");
        probe.writeAndSend("kept", "first", COMMIT);
        probe.writeAndSend("kept", "never", ROLLBACK);
        probe.send("kept", "second");

        stopCleanly();
        startAsMaster();

        assertThat(probe.drain("kept")).containsExactly("first", "second");
        probe.send("work", "after-restart");
        probe.assertHandledOnce("after-restart");
    }

    void stopCleanly() throws Exception {
        server.shutDown();
    }
}
