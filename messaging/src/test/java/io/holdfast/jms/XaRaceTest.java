package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.XAJMSContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two threads call on one branch at once, as when a transaction manager's time-out meets the application's commit. */
class XaRaceTest extends OnNode {
    private static final int ROUNDS = 200;

    private final XAJMSContext context = node.factory.createXAContext();
    private final XAResource resource = context.getXAResource();
    private final XAResource rival = node.factory.createXAContext().getXAResource();
    private final ExecutorService rivalThread = Executors.newSingleThreadExecutor();

    private interface Call {
        void run() throws XAException;
    }

    @AfterEach
    void stopRival() {
        rivalThread.shutdownNow();
    }

    private Xid sendInBranch(String text) throws XAException {
        Xid xid = xid(text);
        resource.start(xid, TMNOFLAGS);
        context.createProducer().send(QUEUE, text);
        resource.end(xid, TMSUCCESS);
        return xid;
    }

    /** Returns the XA codes of the two calls. */
    private List<Integer> race(Call first, Call second) throws Exception {
        AtomicInteger missing = new AtomicInteger(2);
        Future<Integer> secondCode = rivalThread.submit(() -> codeOf(second, missing));
        return List.of(codeOf(first, missing), secondCode.get());
    }

    private static int codeOf(Call call, AtomicInteger missing) {
        // A thread that slept at a barrier would wake too late to overlap with the other.
        missing.decrementAndGet();
        while (missing.get() > 0) {
            Thread.onSpinWait();
        }
        try {
            call.run();
            return XA_OK;
        } catch (XAException e) {
            return e.errorCode;
        }
    }

    @Test
    void eitherTheCommitOrTheRollbackSucceeds() throws Exception {
        List<String> committed = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            String text = "round " + round;
            Xid xid = sendInBranch(text);

            List<Integer> codes = race(() -> resource.commit(xid, true), () -> rival.rollback(xid));

            assertThat(codes).containsExactlyInAnyOrder(XA_OK, XAER_NOTA);
            if (codes.get(0) == XA_OK) {
                committed.add(text);
            }
        }
        assertThat(node.drain()).isEqualTo(committed);
    }

    @Test
    void aRollbackLeavesNothingOfABranchThatIsBeingPrepared() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            Xid xid = sendInBranch("round " + round);

            List<Integer> codes = race(() -> resource.prepare(xid), () -> rival.rollback(xid));

            assertThat(codes).isIn(List.of(XA_OK, XA_OK), List.of(XAER_NOTA, XA_OK));
        }
        assertThat(resource.recover(TMSTARTRSCAN)).isEmpty();
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void noResourceJoinsABranchThatIsBeingCommitted() throws Exception {
        List<String> sent = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            sent.add("round " + round);
            Xid xid = sendInBranch(sent.get(round));

            List<Integer> codes = race(() -> resource.commit(xid, true), () -> rival.start(xid, TMJOIN));

            assertThat(codes).isIn(List.of(XA_OK, XAER_PROTO), List.of(XA_OK, XAER_NOTA), List.of(XAER_PROTO, XA_OK));
            if (codes.get(1) == XA_OK) {
                rival.end(xid, TMSUCCESS);
                resource.commit(xid, true);
            }
        }
        assertThat(node.drain()).isEqualTo(sent);
    }
}
