package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A full heap cuts a delivery short, as when a listener fails and the heap is then too full to log that. */
@Timeout(120)
class DeliveryOnFullHeapTest {
    private final Logger log = Logger.getLogger("io.holdfast");
    private final Map<String, String> store = TestNode.memoryDerby();
    private final AtomicBoolean struck = new AtomicBoolean();
    private final List<String> handled = new CopyOnWriteArrayList<>();

    @AutoClose
    private final TestNode master =
            new TestNode(store, "leaseMillis", "2000", "trustedPackages", "io.holdfast.jms").awaitRole("MASTER");

    @BeforeEach
    void fillTheHeapAtTheFirstFailure() {
        log.setFilter(entry -> {
            if (entry.getMessage().contains("the listener's own") && !struck.getAndSet(true)) {
                throw new OutOfMemoryError("scripted");
            }
            return true;
        });
    }

    @AfterEach
    void mendTheLog() {
        log.setFilter(null);
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void theMessageIsNotAcknowledgedWithTheNextOne(boolean onStandby) {
        try (TestNode standby = onStandby ? standby() : null) {
            master.send("a", "b");

            listen((onStandby ? standby : master).factory.createContext());

            // The end of an epoch may flag a message that nobody has seen.
            await().during(Duration.ofMillis(300))
                    .untilAsserted(
                            () -> assertThat(String.join(" ", handled)).matches(onStandby ? "a#2 b" : "a#2 b(#2)?"));
            assertThat(struck).isTrue();
        }
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void theMessageComesAgainAndItsTransactionCannotCommit(boolean onStandby) {
        try (TestNode standby = onStandby ? standby() : null) {
            master.send("a");
            JMSContext context = (onStandby ? standby : master).factory.createContext(JMSContext.SESSION_TRANSACTED);

            listen(context);

            await().untilAsserted(() -> assertThat(handled).containsExactly("a#2"));
            context.stop();
            assertThatThrownBy(context::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
            context.close();
            assertThat(master.factory
                            .createContext()
                            .createConsumer(TestNode.QUEUE)
                            .receiveBody(String.class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo("a");
        }
    }

    @Test
    void aBodyThatTheHeapCouldNotHoldComesAgainAndItsTransactionCannotCommit() {
        master.factory.createContext().createProducer().send(TestNode.QUEUE, new Large());
        JMSContext context = master.factory.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = context.createConsumer(TestNode.QUEUE);
        Large.HEAP_IS_FULL.set(true);

        assertThatThrownBy(() -> consumer.receiveBody(Large.class, TestNode.TIMEOUT_MILLIS))
                .isInstanceOf(OutOfMemoryError.class);
        Large.HEAP_IS_FULL.set(false);

        assertThatThrownBy(context::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        assertThat(consumer.receiveBody(Large.class, TestNode.TIMEOUT_MILLIS)).isInstanceOf(Large.class);
    }

    private static final class Large implements Serializable {
        private static final long serialVersionUID = 1;
        static final AtomicBoolean HEAP_IS_FULL = new AtomicBoolean();

        private Object readResolve() {
            if (HEAP_IS_FULL.get()) {
                throw new OutOfMemoryError("scripted");
            }
            return this;
        }
    }

    private TestNode standby() {
        return new TestNode(store, "leaseMillis", "2000").awaitRole("STANDBY");
    }

    private void listen(JMSContext context) {
        context.createConsumer(TestNode.QUEUE).setMessageListener(message -> {
            if (!struck.get()) {
                throw new IllegalStateException("the listener's own");
            }
            handled.add(TestNode.show(message));
        });
    }
}
