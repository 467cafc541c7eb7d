package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A master that has been cut off, and does not know yet that it has a successor. */
class DeposedMasterTest extends OnPostgres {
    private static final Topic TOPIC = OnContexts.TOPIC;

    private TestNode deposed;

    @BeforeEach
    void startMaster() {
        deposed = start("leaseMillis", "3600000", "fastTakeover", "false").awaitRole("MASTER");
    }

    private TestNode successor() throws SQLException {
        deposed.update("UPDATE HF_LEASE SET expires_at = 1");
        TestNode successor = start().awaitRole("MASTER");
        assertThat(deposed.attribute("Role")).isEqualTo("MASTER");
        return successor;
    }

    @ParameterizedTest
    @ValueSource(strings = {"nobody", "a subscriber that is not durable", "a selector that does not match"})
    void whatItPublishesReachesTheSubscriptionsOfItsSuccessor(String itKnowsOf) throws SQLException {
        JMSContext context = deposed.factory.createContext();
        if (itKnowsOf.contains("subscriber")) {
            context.createConsumer(TOPIC);
        } else if (itKnowsOf.contains("selector")) {
            context.createSharedDurableConsumer(TOPIC, "picky", "rare = 1");
        }
        context.createProducer().send(TOPIC, "early");
        JMSConsumer consumer = successor().factory.createContext().createSharedDurableConsumer(TOPIC, "new");

        context.createProducer().send(TOPIC, "late");

        assertThat(OnContexts.next(consumer)).isEqualTo("late");
    }

    @Test
    void itDoesNotVouchForASubscriptionThatItsSuccessorHasEnded() throws SQLException {
        deposed.factory.createContext().createSharedDurableConsumer(TOPIC, "s").close();
        JMSContext context = successor().factory.createContext();
        context.unsubscribe("s");

        deposed.factory.createContext().createSharedDurableConsumer(TOPIC, "s").close();
        context.createProducer().send(TOPIC, "a");

        assertThat(OnContexts.rest(context.createSharedDurableConsumer(TOPIC, "s")))
                .containsExactly("a");
    }

    @Test
    void itDoesNotDenyASubscriptionThatItsSuccessorHasMade() throws SQLException {
        deposed.factory.createContext().createProducer().send(TOPIC, "early");
        TestNode successor = successor();
        successor
                .factory
                .createContext()
                .createSharedDurableConsumer(TOPIC, "s")
                .close();

        deposed.factory.createContext().unsubscribe("s");

        await().until(() -> successor.count("HF_SUBSCRIPTION") == 0);
    }
}
