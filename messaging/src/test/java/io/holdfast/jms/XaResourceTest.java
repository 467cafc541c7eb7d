package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMENDRSCAN;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAJMSContext;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/** One resource across several branches, and calls that come out of turn. */
class XaResourceTest extends OnNode {
    private static final Xid FIRST = xid("first");
    private static final Xid SECOND = xid("second");

    private final XAJMSContext context = node.factory.createXAContext();
    private final XAResource resource = context.getXAResource();

    private void beginAndSend(Xid xid, String text) throws XAException {
        resource.start(xid, TMNOFLAGS);
        context.createProducer().send(QUEUE, text);
    }

    private void beginAndReceive(Xid xid) throws XAException {
        resource.start(xid, TMNOFLAGS);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();
    }

    private void prepareOne() throws XAException {
        beginAndSend(FIRST, "prepared");
        resource.end(FIRST, TMSUCCESS);
        resource.prepare(FIRST);
    }

    @Test
    void worksOnOneBranchAtATime() throws XAException {
        beginAndSend(FIRST, "1");

        assertXaError(XAException.XAER_PROTO, () -> resource.start(SECOND, TMNOFLAGS));

        assertXaError(XAException.XAER_PROTO, () -> resource.start(FIRST, TMJOIN));
        context.createProducer().send(QUEUE, "2");
        resource.end(FIRST, TMSUCCESS);
        resource.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("1", "2");
    }

    @Test
    void isFreeOnceAnotherResourceHasRolledItsBranchBack() throws XAException {
        node.send("request");
        beginAndReceive(FIRST);

        node.factory.createXAContext().getXAResource().rollback(FIRST);

        beginAndSend(SECOND, "next");
        resource.end(SECOND, TMSUCCESS);
        resource.commit(SECOND, true);
        assertThat(node.drain()).containsExactly("request#2", "next");
    }

    @Test
    void rollsBackEveryOpenBranchAtClose() throws XAException {
        node.send("1", "2");
        for (Xid xid : List.of(FIRST, SECOND)) {
            beginAndReceive(xid);
            resource.end(xid, TMSUCCESS);
        }

        context.close();

        assertThat(node.drain()).containsExactlyInAnyOrder("1#2", "2#2");
    }

    @Test
    void refusesWorkAfterARollbackWithNoEnd() throws XAException {
        beginAndSend(FIRST, "undone");

        resource.rollback(FIRST);

        assertThatThrownBy(() -> context.createProducer().send(QUEUE, "late"))
                .isInstanceOf(TransactionRolledBackRuntimeException.class);
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void neitherBeginsNorJoinsAPreparedBranch() throws XAException {
        prepareOne();

        assertXaError(XAException.XAER_DUPID, () -> resource.start(FIRST, TMNOFLAGS));
        assertXaError(XAException.XAER_PROTO, () -> resource.start(FIRST, TMJOIN));
        resource.rollback(FIRST);
    }

    /** XAER_NOTA would tell a transaction manager that the branch had been rolled back. */
    @Test
    void doesNotCallABranchFromBeforeARestartUnknown() throws XAException {
        prepareOne();
        node = node.restart();
        XAResource later = node.factory.createXAContext().getXAResource();

        assertXaError(XAException.XAER_PROTO, () -> later.prepare(FIRST));
        assertXaError(XAException.XAER_PROTO, () -> later.commit(FIRST, true));

        later.commit(FIRST, false);
        assertThat(node.drain()).containsExactly("prepared");
    }

    /** A transaction manager may go on asking until it gets nothing. */
    @Test
    void listsBranchesOnlyAtTheStartOfAScan() throws XAException {
        prepareOne();

        assertThat(resource.recover(TMSTARTRSCAN | TMENDRSCAN)).containsExactly(FIRST);
        assertThat(resource.recover(TMNOFLAGS)).isEmpty();
        assertThat(resource.recover(TMENDRSCAN)).isEmpty();
        resource.rollback(FIRST);
    }

    @Test
    void isNotTheSameAsThatOfAnotherNode() throws XAException {
        try (TestNode other = new TestNode(TestStores.empty())) {
            assertThat(resource.isSameRM(other.factory.createXAContext().getXAResource()))
                    .isFalse();
        }
    }

    private void letOneTimeOut(String name) throws XAException {
        resource.setTransactionTimeout(1);
        resource.start(xid(name), TMNOFLAGS);
        await().untilAsserted(() -> assertXaError(XAException.XA_RBTIMEOUT, () -> resource.start(xid(name), TMJOIN)));
        resource.rollback(xid(name));
    }

    @Test
    void timesOutOnlyTheBranchesThatAreOverdue() throws XAException {
        letOneTimeOut("alone");
        resource.setTransactionTimeout(600);
        beginAndSend(FIRST, "in time");
        resource.end(FIRST, TMSUCCESS);

        letOneTimeOut("beside");

        resource.commit(FIRST, true);
        assertThat(node.drain()).containsExactly("in time");
    }

    @Test
    void takesZeroForNoTimeOut() throws XAException {
        resource.setTransactionTimeout(30);
        assertThat(resource.getTransactionTimeout()).isEqualTo(30);

        assertThat(resource.setTransactionTimeout(0)).isTrue();
        assertThat(resource.getTransactionTimeout()).isZero();
    }
}
