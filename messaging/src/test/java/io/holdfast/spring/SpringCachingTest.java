package io.holdfast.spring;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** Local transactions on cached sessions, producers and consumers. */
class SpringCachingTest extends SpringContract {
    @Override
    ConnectionFactory connections(HoldfastConnectionFactory own) {
        return new CachingConnectionFactory(own);
    }

    @Override
    PlatformTransactionManager manager(ConnectionFactory over) {
        return new JmsTransactionManager(over);
    }

    @Override
    boolean containerUsesManager() {
        return false;
    }
}
