package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.message.Messages;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import java.lang.ref.WeakReference;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stays of an unprepared branch that was rolled back behind its transaction manager's back. */
class AbandonedBranchTest extends OnNode {
    private static final Xid XID = xid("tx");

    private final XAJMSContext context = node.factory.createXAContext();
    private final XAResource resource = context.getXAResource();

    /** A message that has been reset gives the same array to each encoding, and so to the transaction. */
    private WeakReference<byte[]> send() throws JMSException {
        BytesMessage message = context.createBytesMessage();
        message.writeBytes(new byte[1 << 20]);
        message.reset();
        context.createProducer().send(QUEUE, message);
        return new WeakReference<>(new Messages(List.of()).encode(message).body());
    }

    @ParameterizedTest
    @ValueSource(strings = {"closed", "ended and closed", "failed", "timed out"})
    void itsMessagesAreFreedAndItsPrepareIsRefused(String how) throws Exception {
        resource.setTransactionTimeout(how.equals("timed out") ? 2 : 0);
        resource.start(XID, TMNOFLAGS);
        WeakReference<byte[]> body = send();
        if (how.startsWith("ended") || how.equals("failed")) {
            resource.end(XID, how.equals("failed") ? TMFAIL : TMSUCCESS);
        }
        if (how.endsWith("closed")) {
            context.close();
        }

        await().until(() -> {
            System.gc();
            return body.refersTo(null);
        });

        // A read-only vote would let the other resources commit without the message.
        assertXaError(
                how.equals("timed out") ? XAException.XA_RBTIMEOUT : XAException.XA_RBROLLBACK,
                () -> resource.prepare(XID));
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void anEndedBranchOutlivesItsSession() throws Exception {
        var session = node.factory.createXAConnection().createXASession();
        session.getXAResource().start(XID, TMNOFLAGS);
        session.createProducer(QUEUE).send(session.createTextMessage("kept"));
        session.getXAResource().end(XID, TMSUCCESS);
        session.close();

        resource.prepare(XID);
        resource.commit(XID, false);

        assertThat(node.drain()).containsExactly("kept");
    }

    @Test
    void onlyTheLatestTenThousandAreRemembered() throws XAException {
        resource.start(XID, TMNOFLAGS);
        context.createProducer().send(QUEUE, "not failed");
        resource.end(XID, TMSUCCESS);
        Xid timedOut = xid("timed out");
        resource.setTransactionTimeout(1);
        resource.start(timedOut, TMNOFLAGS);
        await().untilAsserted(() -> assertXaError(XAException.XA_RBTIMEOUT, () -> resource.start(timedOut, TMJOIN)));

        for (int i = 0; i < 10_002; i++) {
            try (XAJMSContext closing = node.factory.createXAContext()) {
                closing.getXAResource().start(xid("tx" + i), TMNOFLAGS);
                if (i % 2 == 0) {
                    closing.getXAResource().end(xid("tx" + i), TMFAIL);
                }
            }
        }

        for (Xid forgotten : List.of(timedOut, xid("tx0"), xid("tx1"))) {
            assertXaError(XAException.XAER_NOTA, () -> resource.prepare(forgotten));
        }
        assertXaError(XAException.XA_RBROLLBACK, () -> resource.prepare(xid("tx2")));
        resource.commit(XID, true);
        assertThat(node.drain()).containsExactly("not failed");
    }
}
