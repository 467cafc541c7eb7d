package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.jta.xa.XidImple;
import io.holdfast.internal.model.StoreException.Kind;
import jakarta.jms.XAJMSContext;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/** What a node answers about a branch that is prepared, or being prepared, when the store cannot tell it. */
class XaPreparedTest extends OnRiggedStore {
    private static final Xid XID = xid("tx");

    private static XAResource sendInBranch(TestNode on, Xid xid, String text) throws XAException {
        XAJMSContext context = on.factory.createXAContext();
        context.getXAResource().start(xid, TMNOFLAGS);
        context.createProducer().send(QUEUE, text);
        context.getXAResource().end(xid, TMSUCCESS);
        return context.getXAResource();
    }

    /** Holds the store's calls before they have any effect, until the result is completed. */
    private CompletableFuture<Void> delay(String method) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        store.rig(method, (call, arguments) -> {
            release.join();
            return call.call();
        });
        return release;
    }

    /** Makes the call on another thread, and returns when the call has ended or waits. */
    private static <T> Future<T> begin(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.start();
        await().until(() -> task.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    @Test
    void startRefusesOnlyTheXidsThatThisNodePreparedWhileTheStoreCannotBeRead() throws XAException {
        XAResource resource = sendInBranch(start().awaitRole("MASTER"), XID, "prepared");
        resource.prepare(XID);
        store.fail("branch", Kind.UNAVAILABLE);

        assertXaError(XAException.XAER_DUPID, () -> resource.start(XID, TMNOFLAGS));
        sendInBranch(node, xid("other"), "other").commit(xid("other"), true);

        store.mend();
        resource.commit(XID, false);
        assertThat(node.drain()).containsExactly("other", "prepared");
    }

    @Test
    void startRefusesAPreparedXidThatThisJvmsNarayanaMade() throws XAException {
        Xid own = new XidImple(new Uid(), true, null);
        XAResource resource = sendInBranch(start().awaitRole("MASTER"), own, "prepared");
        resource.prepare(own);

        assertXaError(XAException.XAER_DUPID, () -> resource.start(own, TMNOFLAGS));

        resource.commit(own, false);
        assertThat(node.drain()).containsExactly("prepared");
    }

    @Test
    void aRollbackWaitsForThePrepareThatIsBeingWritten() throws Exception {
        XAResource resource = sendInBranch(start().awaitRole("MASTER"), XID, "undone");
        CompletableFuture<Void> write = delay("write");
        Future<Integer> vote;
        Future<?> rollback;
        try {
            vote = begin(() -> resource.prepare(XID));
            assertXaError(XAException.XAER_DUPID, () -> resource.start(XID, TMNOFLAGS));
            rollback = begin(() -> {
                resource.rollback(XID);
                return null;
            });
            assertThat(rollback).isNotDone();
        } finally {
            write.complete(null);
        }

        assertThat(vote.get()).isEqualTo(XAResource.XA_OK);
        rollback.get();
        assertThat(resource.recover(TMSTARTRSCAN)).isEmpty();
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aPrepareThatCannotStoreALargeBodyGivesTheInputBack() throws XAException {
        start().send("request");
        XAJMSContext context = node.factory.createXAContext();
        XAResource resource = context.getXAResource();
        resource.start(XID, TMNOFLAGS);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();
        context.createProducer().send(QUEUE, "x".repeat(200_000));
        resource.end(XID, TMSUCCESS);
        store.fail("stage", Kind.REJECTED);

        assertXaError(XAException.XA_RBROLLBACK, () -> resource.prepare(XID));

        assertThat(resource.recover(TMSTARTRSCAN)).isEmpty();
        assertThat(node.drain()).containsExactly("request#2");
    }
}
