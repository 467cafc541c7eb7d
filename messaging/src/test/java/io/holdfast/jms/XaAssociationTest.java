package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/** Which branch a session's work goes to, as its resource starts, joins and ends branches. */
class XaAssociationTest extends OnNode {
    private static final Xid FIRST = xid("first");
    private static final Xid SECOND = xid("second");

    private final XAJMSContext context = node.factory.createXAContext();
    private final XAResource resource = context.getXAResource();
    private final XAJMSContext otherContext = node.factory.createXAContext();
    private final XAResource other = otherContext.getXAResource();

    private static void send(XAJMSContext on, String text) {
        on.createProducer().send(QUEUE, text);
    }

    private static void work(XAJMSContext on, Xid xid, int startFlags, String text) throws XAException {
        on.getXAResource().start(xid, startFlags);
        send(on, text);
        on.getXAResource().end(xid, TMSUCCESS);
    }

    private void assertSendFails(Class<? extends RuntimeException> failure) {
        assertThatThrownBy(() -> send(context, "refused")).isInstanceOf(failure);
    }

    @Test
    void aSendBetweenAssociationsGoesToNoBranch() throws XAException {
        resource.start(FIRST, TMNOFLAGS);
        send(context, "before");
        resource.end(FIRST, TMSUSPEND);
        assertSendFails(IllegalStateRuntimeException.class);

        work(context, FIRST, TMRESUME, "after");
        assertSendFails(IllegalStateRuntimeException.class);

        resource.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("before", "after");
    }

    @Test
    void aSendIsToldOfAFailedBranchUntilTheNextBegins() throws XAException {
        node.send("request");
        resource.start(FIRST, TMNOFLAGS);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();

        resource.end(FIRST, TMFAIL);

        assertSendFails(TransactionRolledBackRuntimeException.class);
        assertThat(node.drain()).containsExactly("request#2");
        work(context, SECOND, TMNOFLAGS, "next");
        assertSendFails(IllegalStateRuntimeException.class);
        resource.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("next");
    }

    @Test
    void endingAndRollingBackASuspendedBranchLeavesTheCurrentBranch() throws XAException {
        resource.start(FIRST, TMNOFLAGS);
        send(context, "undone");
        resource.end(FIRST, TMSUSPEND);
        resource.start(SECOND, TMNOFLAGS);

        resource.end(FIRST, TMFAIL);
        send(context, "after the end");
        resource.rollback(FIRST);
        send(context, "after the rollback");

        resource.end(SECOND, TMSUCCESS);
        resource.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("after the end", "after the rollback");
    }

    @Test
    void theWorkOfAJoinedResourceSharesTheOutcome() throws XAException {
        assertThat(resource.isSameRM(other)).isTrue();
        node.send("request");
        work(otherContext, FIRST, TMNOFLAGS, "undone");
        resource.start(FIRST, TMJOIN);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();
        resource.end(FIRST, TMSUCCESS);
        other.rollback(FIRST);

        work(otherContext, SECOND, TMNOFLAGS, "begun");
        work(context, SECOND, TMJOIN, "joined");
        other.commit(SECOND, true);

        assertThat(node.drain()).containsExactly("request#2", "begun", "joined");
    }

    @Test
    void aJoinedResourceMayRepeatItsEndAfterASuspensionAndAfterAnotherBranch() throws XAException {
        work(otherContext, FIRST, TMNOFLAGS, "begun");
        resource.start(FIRST, TMJOIN);
        resource.end(FIRST, TMSUSPEND);
        work(context, FIRST, TMRESUME, "resumed");
        resource.end(FIRST, TMSUCCESS);
        work(context, SECOND, TMNOFLAGS, "between");

        resource.end(FIRST, TMSUCCESS);

        assertXaError(XAException.XAER_PROTO, () -> resource.end(SECOND, TMSUCCESS));
        resource.commit(FIRST, true);
        resource.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("begun", "resumed", "between");
    }

    @Test
    void aResourceThatBeginsAnXidThatItOnceJoinedEndsItOnlyOnce() throws XAException {
        work(otherContext, FIRST, TMNOFLAGS, "begun");
        work(context, FIRST, TMJOIN, "joined");
        other.commit(FIRST, true);

        work(context, FIRST, TMNOFLAGS, "again");

        assertXaError(XAException.XAER_PROTO, () -> resource.end(FIRST, TMSUCCESS));
        resource.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("begun", "joined", "again");
    }

    @Test
    void aResourceIsFreeOfAnXidThatItRolledBackWhenAnotherUsesThatXid() throws XAException {
        resource.start(FIRST, TMNOFLAGS);
        resource.rollback(FIRST);
        work(otherContext, FIRST, TMNOFLAGS, "reused");

        work(context, SECOND, TMNOFLAGS, "next");

        other.commit(FIRST, true);
        resource.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("reused", "next");
    }

    @Test
    void closingAConnectionSparesAnXidThatItHasMovedOnFrom() throws XAException {
        work(context, FIRST, TMNOFLAGS, "committed");
        resource.commit(FIRST, true);
        work(context, SECOND, TMNOFLAGS, "undone");
        work(otherContext, FIRST, TMNOFLAGS, "reused");

        context.close();

        assertXaError(XAException.XA_RBROLLBACK, () -> other.commit(SECOND, true));
        other.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("committed", "reused");
    }

    @Test
    void closingAConnectionFailsTheBranchesThatItsClosedSessionsJoined() throws JMSException, XAException {
        XAConnection connection = node.factory.createXAConnection();
        for (Xid xid : List.of(FIRST, SECOND)) {
            work(context, xid, TMNOFLAGS, "undone");
            try (XASession session = connection.createXASession()) {
                session.getXAResource().start(xid, TMJOIN);
                session.getXAResource().end(xid, TMSUCCESS);
            }
        }

        connection.close();

        assertXaError(XAException.XA_RBROLLBACK, () -> resource.prepare(FIRST));
        assertXaError(XAException.XA_RBROLLBACK, () -> resource.commit(SECOND, true));
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aBranchWithNoWorkIsGoneAfterItsVote() throws XAException {
        resource.start(FIRST, TMNOFLAGS);
        resource.end(FIRST, TMSUCCESS);

        assertThat(resource.prepare(FIRST)).isEqualTo(XAResource.XA_RDONLY);

        assertXaError(XAException.XAER_NOTA, () -> other.start(FIRST, TMJOIN));
        assertXaError(XAException.XAER_NOTA, () -> resource.commit(FIRST, false));
    }

    @Test
    void anInvalidArgumentLeavesTheAssociation() throws XAException {
        resource.start(FIRST, TMNOFLAGS);

        assertXaError(XAException.XAER_INVAL, () -> resource.start(FIRST, TMFAIL));
        assertXaError(XAException.XAER_INVAL, () -> resource.end(FIRST, TMNOFLAGS));
        assertXaError(XAException.XAER_INVAL, () -> resource.end(FIRST, TMSUCCESS | TMFAIL));
        assertXaError(XAException.XAER_INVAL, () -> resource.end(null, TMSUCCESS));
        assertXaError(XAException.XAER_INVAL, () -> resource.rollback(null));
        assertXaError(XAException.XAER_INVAL, () -> resource.recover(TMSTARTRSCAN | TMJOIN));
        assertXaError(XAException.XAER_INVAL, () -> resource.setTransactionTimeout(-1));

        send(context, "kept");
        resource.end(FIRST, TMSUCCESS);
        resource.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("kept");
    }

    @Test
    void closingAConnectionLeavesAnotherBranchOfAnXidThatItUsedEarlier() throws XAException {
        work(context, FIRST, TMNOFLAGS, "first");
        resource.commit(FIRST, true);
        work(otherContext, FIRST, TMNOFLAGS, "second");

        context.close();
        other.commit(FIRST, true);

        assertThat(node.drain()).containsExactly("first", "second");
    }

    @Test
    void aResourceIsFreeOnceItsBranchIsRolledBackThoughTheXidIsInUseAgain() throws XAException {
        resource.start(FIRST, TMNOFLAGS);
        other.rollback(FIRST);
        other.start(FIRST, TMNOFLAGS);

        work(context, SECOND, TMNOFLAGS, "free");
        resource.commit(SECOND, true);

        assertThat(node.drain()).containsExactly("free");
    }

    @Test
    void aSendAfterARollbackOfTheCurrentBranchIsToldOfIt() throws XAException {
        resource.start(FIRST, TMNOFLAGS);

        resource.rollback(FIRST);

        assertSendFails(TransactionRolledBackRuntimeException.class);
        assertXaError(XAException.XAER_NOTA, () -> resource.end(FIRST, TMSUCCESS));
    }

    @Test
    void anotherNodesResourceIsAnotherManagersAndOnlyTheStartOfAScanLists() throws XAException {
        work(context, FIRST, TMNOFLAGS, "prepared");
        resource.prepare(FIRST);

        try (TestNode stranger = new TestNode(TestNode.memoryDerby())) {
            assertThat(resource.isSameRM(stranger.factory.createXAContext().getXAResource()))
                    .isFalse();
        }
        assertThat(resource.recover(TMSTARTRSCAN)).hasSize(1);
        assertThat(resource.recover(XAResource.TMENDRSCAN)).isEmpty();
    }

    @Test
    void onlyABranchWhoseTimeIsUpIsRolledBack() throws XAException {
        assertThat(other.setTransactionTimeout(3600)).isTrue();
        assertThat(other.getTransactionTimeout()).isEqualTo(3600);
        work(otherContext, SECOND, TMNOFLAGS, "in time");
        other.setTransactionTimeout(0);
        node.send("request");
        JMSConsumer consumer = context.createConsumer(QUEUE);
        resource.setTransactionTimeout(2);
        resource.start(FIRST, TMNOFLAGS);
        assertThat(consumer.receiveNoWait()).isNotNull();

        assertThat(OnContexts.next(node.factory.createContext().createConsumer(QUEUE)))
                .isEqualTo("request#2");

        assertXaError(XAException.XA_RBTIMEOUT, () -> resource.end(FIRST, TMSUCCESS));
        other.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("in time");
    }
}
