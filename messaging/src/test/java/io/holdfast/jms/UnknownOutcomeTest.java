package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.testkit.FullSuite;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAJMSContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each caller is told when the store is down, or has not said how a write ended. */
@FullSuite
class UnknownOutcomeTest extends OnRiggedStore {
    private static final Xid XID = xid("tx");

    @BeforeEach
    void startNoWaitNode() {
        start("callTimeoutMillis", "1000").awaitRole("MASTER");
    }

    private XAResource sendInBranch() throws XAException {
        XAJMSContext context = node.factory.createXAContext();
        XAResource resource = context.getXAResource();
        resource.start(XID, XAResource.TMNOFLAGS);
        context.createProducer().send(QUEUE, "a");
        resource.end(XID, XAResource.TMSUCCESS);
        return resource;
    }

    @Test
    void aOnePhaseCommitThatWasNotWrittenIsARollback() throws XAException {
        XAResource resource = sendInBranch();
        store.fail("write", Kind.UNAVAILABLE);

        assertXaError(XAException.XA_RBCOMMFAIL, () -> resource.commit(XID, true));

        store.mend();
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aOnePhaseCommitWithNoAnswerIsNotCalledARollback() throws XAException {
        XAResource resource = sendInBranch();
        store.hold("write");

        assertXaError(XAException.XAER_RMFAIL, () -> resource.commit(XID, true));

        store.mend();
        await().until(node::drain, List.of("a")::equals);
    }

    @Test
    void aSendThatOutlivesTheLeaseKeepsItsDeadlineAndNeverArrives() {
        start("callTimeoutMillis", "4000", "leaseMillis", "2000").awaitRole("MASTER");
        node.send("before");
        List.of("write", "inbox.post", "lease.extend", "lease.claim")
                .forEach(call -> store.fail(call, Kind.UNAVAILABLE));

        assertThatThrownBy(() -> node.send("abandoned")).hasMessageContaining("Nothing was written");

        store.mend();
        node.awaitRole("MASTER").send("after");
        assertThat(node.drain()).containsExactly("before", "after");
    }

    @Test
    void aStandbyThatOnlyConsumesGoesOnThoughItNeverLearnsWhetherAReportArrived() throws JMSException {
        node.close();
        try (TestNode master = new TestNode(store.derby).awaitRole("MASTER")) {
            start("callTimeoutMillis", "1000").awaitRole("STANDBY");
            // As if a session that was cut off held the first writer's counter.
            store.fail("inbox.lastPosted", Kind.UNAVAILABLE);
            store.rig("inbox.post", (call, arguments) -> {
                store.unrig("inbox.post");
                throw new StoreException(Kind.OUTCOME_UNKNOWN, "rigged");
            });
            master.send("a");

            MessageConsumer consumer = node.session(Session.SESSION_TRANSACTED).createConsumer(QUEUE);

            assertThat(TestNode.next(consumer)).isEqualTo("a");
        }
    }

    @Test
    void aPrepareInAnOutageFails() throws XAException {
        XAResource resource = sendInBranch();
        store.fail("write", Kind.UNAVAILABLE);

        assertXaError(XAException.XAER_RMFAIL, () -> resource.prepare(XID));
    }

    @Test
    void aBranchWhosePrepareIsStillUnderWayIsNotCalledUnknown() throws XAException {
        XAResource resource = sendInBranch();
        CompletableFuture<Void> arrival = new CompletableFuture<>();
        store.rig("write", (call, arguments) -> {
            arrival.join();
            return call.call();
        });

        try {
            assertXaError(XAException.XAER_RMFAIL, () -> resource.prepare(XID));
            assertXaError(XAException.XAER_RMFAIL, () -> resource.rollback(XID));
        } finally {
            arrival.complete(null);
        }

        resource.rollback(XID);
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    }

    @Test
    void aLocalCommitWithNoAnswerIsNotCalledARollback() throws JMSException {
        Session session = node.session(Session.SESSION_TRANSACTED);
        session.createProducer(QUEUE).send(session.createTextMessage("a"));
        store.hold("write");

        assertThatThrownBy(session::commit)
                .isNotInstanceOf(TransactionRolledBackException.class)
                .hasFieldOrPropertyWithValue("errorCode", "OUTCOME_UNKNOWN");
    }

    @Test
    void aMessageWhoseAcknowledgementHasNoAnswerIsHandedOver() throws JMSException {
        node.send("a", "b");
        MessageConsumer consumer = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);
        assertThat(TestNode.next(consumer)).isEqualTo("a");
        store.hold("write");

        assertThat(TestNode.next(consumer)).isEqualTo("b");
    }

    @Test
    void receivesFromTwoEpochsCannotCommitTogether() throws JMSException {
        node.send("a");
        Session session = node.session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(QUEUE);
        assertThat(TestNode.next(consumer)).isEqualTo("a");
        store.rig("lease.extend", (call, arguments) -> false);
        await().until(() -> (Long) node.attribute("Epoch") > 1);
        store.mend();
        assertThat(TestNode.next(consumer)).isEqualTo("a#2");

        assertThatThrownBy(session::commit)
                .isInstanceOf(TransactionRolledBackException.class)
                .hasMessageContaining("changed hands");

        assertThat(node.drain()).containsExactly("a#3");
    }

    @ParameterizedTest
    @CsvSource({"true, UNAVAILABLE", "true, REJECTED", "false, UNAVAILABLE", "false, REJECTED"})
    void aPreparedBranchWhoseDecisionFailsStaysListedAndHiddenUntilARetry(boolean commit, Kind failure)
            throws Throwable {
        node.send("input");
        XAJMSContext context = node.factory.createXAContext();
        XAResource resource = context.getXAResource();
        resource.start(XID, XAResource.TMNOFLAGS);
        context.createProducer()
                .send(QUEUE, "answer to " + context.createConsumer(QUEUE).receiveBody(String.class));
        resource.end(XID, XAResource.TMSUCCESS);
        resource.prepare(XID);
        ThrowingCallable decide = commit ? () -> resource.commit(XID, false) : () -> resource.rollback(XID);

        store.fail("write", failure);
        assertXaError(XAException.XAER_RMFAIL, decide);
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
        store.mend();
        assertThat(node.drain()).isEmpty();

        decide.call();
        assertThat(node.drain()).containsExactly(commit ? "answer to input" : "input#2");
    }

    @Test
    void aRollbackWhileTheStoreFailsLeavesNoSendAndARedeliveryThatCanCommit() {
        node.send("input");
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        context.createProducer()
                .send(QUEUE, "answer to " + context.createConsumer(QUEUE).receiveBody(String.class));
        store.fail("write", Kind.UNAVAILABLE);

        context.rollback();
        assertThatThrownBy(() -> node.send("waits as long as the count")).hasMessageContaining("callTimeoutMillis");
        store.mend();

        assertThat(node.drain()).containsExactly("input#2");
        assertThat(start().drain()).isEmpty();
    }
}
