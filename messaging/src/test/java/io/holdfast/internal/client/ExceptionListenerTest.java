package io.holdfast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.spec.OnSharedNode;
import jakarta.jms.JMSException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ExceptionListenerTest extends OnSharedNode {
    @Test
    void aConnectionCallsItForOneFailureAtATime() throws Exception {
        HoldfastConnection connection = (HoldfastConnection) factory.createConnection();
        Semaphore proceed = new Semaphore(0);
        connection.setExceptionListener(failure -> {
            heard.add(failure.getMessage());
            proceed.acquireUninterruptibly();
        });

        var unused = blockedIn(Executors.callable(() -> connection.report(new JMSException("first"))));
        assertThat(nextHeard(1)).containsExactly("first");
        Future<Object> second = blockedIn(Executors.callable(() -> connection.report(new JMSException("second"))));
        assertThat(heard).isEmpty();
        proceed.release(2);
        second.get();

        assertThat(heard).containsExactly("second");
    }

    @Test
    void whatItThrowsDoesNotReachTheThreadThatDelivers() throws Exception {
        HoldfastConnection connection = (HoldfastConnection) factory.createConnection();
        connection.setExceptionListener(failure -> {
            throw new IllegalArgumentException("as the test wants");
        });

        assertThat(outcome(() -> connection.report(new JMSException("a")))).isEqualTo("allowed");
    }
}
