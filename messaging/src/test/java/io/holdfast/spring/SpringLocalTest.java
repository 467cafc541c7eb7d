package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageListener;
import org.junit.jupiter.api.Test;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.transaction.PlatformTransactionManager;

/** Local transactions, with a new connection for each. */
class SpringLocalTest extends SpringContract {
    @Override
    ConnectionFactory connections(HoldfastConnectionFactory own) {
        return own;
    }

    @Override
    PlatformTransactionManager manager(ConnectionFactory over) {
        return new JmsTransactionManager(over);
    }

    @Test
    void aContainerOnASharedDurableSubscriptionGetsWhatWasPublishedWhileItWasDown() throws Exception {
        JMSContext context = factory.createContext();
        context.createSharedDurableConsumer(topic, name).close();
        send(topic, "a");
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(factory);
        container.setDestination(topic);
        container.setSubscriptionShared(true);
        container.setConcurrentConsumers(2);
        container.setDurableSubscriptionName(name);
        container.setSessionTransacted(true);
        container.setReceiveTimeout(20);
        container.setMessageListener((MessageListener) this::hear);
        container.afterPropertiesSet();
        try {
            container.start();
            assertThat(nextHeard(1)).containsExactly("a");
        } finally {
            container.shutdown();
        }

        assertThat(drain(context.createSharedDurableConsumer(topic, name))).isEmpty();
    }
}
