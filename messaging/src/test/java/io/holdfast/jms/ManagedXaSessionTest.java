package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Container;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.testkit.Samples;
import jakarta.jms.MessageProducer;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/** An XA session of a server's factory, whose resource the application enlists by itself. */
class ManagedXaSessionTest {

    @Test
    void itsWorkBelongsToTheApplicationsBranchWhileThereIsOne() throws Exception {
        try (TestNode node = new TestNode(TestNode.memoryDerby());
                NodeHandle handle = NodeHandle.open(node.settings(), ThreadScheduler.onDaemonThreads());
                XAConnection connection = new Client(handle, node.settings())
                        .connectManaged(Container.NO_TRANSACTIONS, null, closed -> {})) {
            XASession session = connection.createXASession();
            MessageProducer producer = session.createProducer(TestNode.QUEUE);
            Xid branch = Samples.xid("own");
            producer.send(session.createTextMessage("by itself"));

            session.getXAResource().start(branch, XAResource.TMNOFLAGS);
            producer.send(session.createTextMessage("undone"));
            session.getXAResource().end(branch, XAResource.TMSUCCESS);
            session.getXAResource().rollback(branch);

            assertThat(node.drain()).containsExactly("by itself");
        }
    }
}
