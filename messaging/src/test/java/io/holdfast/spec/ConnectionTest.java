package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections and contexts: client ids, logins, metadata, session modes, start and stop. */
class ConnectionTest extends OnSharedNode {
    @Test
    void aClientIdBelongsToOneConnectionUntilItCloses() throws JMSException {
        JMSContext owner = client(name);
        Connection rival = factory.createConnection();

        assertAllThrow(
                InvalidClientIDException.class,
                () -> rival.setClientID(name),
                () -> rival.setClientID(""),
                () -> rival.setClientID(null));
        assertAllThrow(InvalidClientIDRuntimeException.class, () -> client(name));
        assertThat(rival.getClientID()).isNull();

        owner.close();
        rival.setClientID(name);
        assertThat(rival.getClientID()).isEqualTo(name);
    }

    @Test
    void aClientIdIsSetOnceAndFirst() throws JMSException {
        Connection started = factory.createConnection();
        started.start();
        JMSContext used = factory.createContext();
        used.createProducer();

        assertAllThrow(IllegalStateException.class, () -> started.setClientID(name));
        assertAllThrow(
                IllegalStateRuntimeException.class,
                () -> used.setClientID(name),
                () -> client(name).setClientID("another"));
    }

    @Test
    void aConfiguredClientIdIsUniqueAndCannotBeChanged() throws JMSException {
        try (HoldfastConnectionFactory configured = SharedNode.newFactory("clientId", name)) {
            Connection connection = configured.createConnection();
            assertThat(connection.getClientID()).isEqualTo(name);
            assertAllThrow(IllegalStateException.class, () -> connection.setClientID("another"));
            assertAllThrow(InvalidClientIDException.class, configured::createConnection);
            assertAllThrow(InvalidClientIDRuntimeException.class, configured::createContext, () -> client(name));

            connection.close();
            assertThat(configured.createContext().getClientID()).isEqualTo(name);
        }
    }

    @Test
    void everyWayToConnectChecksTheLogin() throws JMSException {
        assertThat(factory.createConnection("anyone", "anything")).isNotNull();
        try (HoldfastConnectionFactory guarded = SharedNode.newFactory("users", "ann:one,bob:t:wo")) {
            assertAllThrow(
                    JMSSecurityException.class,
                    () -> guarded.createConnection("ann", "t:wo"),
                    () -> guarded.createConnection("bob:t", "wo"),
                    () -> guarded.createConnection("ann", null),
                    () -> guarded.createConnection(null, "one"),
                    () -> guarded.createQueueConnection("eve", "one"),
                    () -> guarded.createTopicConnection("eve", "one"),
                    () -> guarded.createXAConnection("eve", "one"),
                    () -> guarded.createXAQueueConnection("eve", "one"),
                    () -> guarded.createXATopicConnection("eve", "one"));
            assertAllThrow(
                    JMSSecurityRuntimeException.class,
                    () -> guarded.createContext("eve", "one"),
                    () -> guarded.createContext("eve", "one", JMSContext.CLIENT_ACKNOWLEDGE),
                    () -> guarded.createXAContext("eve", "one"));

            guarded.createContext("ann", "one").createProducer().send(queue, "ann");
            guarded.createContext("bob", "t:wo").createProducer().send(queue, "bob");
            guarded.createContext().createProducer().send(queue, "nobody");
        }
        assertThat(drain(queue)).containsExactly("ann", "bob", "nobody");
    }

    @Test
    void theMetadataNamesTheVersionAndTheJmsxProperties() throws JMSException {
        ConnectionMetaData data = factory.createContext().getMetaData();
        Enumeration<?> names = data.getJMSXPropertyNames();

        assertThat(data.getJMSVersion())
                .isEqualTo("3.1")
                .isEqualTo(data.getJMSMajorVersion() + "." + data.getJMSMinorVersion());
        assertThat(data.getProviderVersion())
                .startsWith(data.getProviderMajorVersion() + "." + data.getProviderMinorVersion());
        assertThat(new ArrayList<Object>(Collections.list(names)))
                .contains("JMSXGroupID", "JMSXGroupSeq", "JMSXDeliveryCount");
    }

    @ParameterizedTest
    @ValueSource(
            ints = {
                Session.SESSION_TRANSACTED,
                Session.AUTO_ACKNOWLEDGE,
                Session.CLIENT_ACKNOWLEDGE,
                Session.DUPS_OK_ACKNOWLEDGE
            })
    void aSessionReportsItsMode(int mode) throws JMSException {
        assertThat(session(mode).getAcknowledgeMode()).isEqualTo(mode);
        assertThat(factory.createConnection().createSession(true, mode).getAcknowledgeMode())
                .isEqualTo(Session.SESSION_TRANSACTED);
        assertThat(factory.createContext().createContext(mode).getSessionMode()).isEqualTo(mode);
        assertThat(factory.createContext(mode).getTransacted()).isEqualTo(mode == Session.SESSION_TRANSACTED);
    }

    @Test
    void anUnknownModeIsRefused() {
        assertAllThrow(
                JMSException.class,
                () -> session(-1),
                () -> factory.createConnection().createSession(false, 99));
        assertAllThrow(
                JMSRuntimeException.class,
                () -> factory.createContext(-1),
                () -> factory.createContext().createContext(99));
    }

    @Test
    void aStoppedContextSendsAndItsReceivesTimeOutOrWait() throws Exception {
        JMSContext context = factory.createContext();
        context.setAutoStart(false);
        JMSConsumer consumer = context.createConsumer(queue);
        context.createProducer().send(queue, "a");
        assertThat(consumer.receive(1)).isNull();
        Future<Message> waiting = blockedIn(consumer::receive);

        context.start();

        assertThat(show(waiting.get())).isEqualTo("a");
    }

    @Test
    void theOptionalServerFacilitiesAreRefused() throws JMSException {
        Connection connection = factory.createConnection();
        assertAllThrow(
                JMSException.class,
                () -> connection.createConnectionConsumer(queue, null, null, 1),
                () -> connection.createSession().setMessageListener(this::hear));
    }
}
