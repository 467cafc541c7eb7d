package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.SessionProxy;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.core.SessionCallback;

/** A factory on the application's own pool. */
class GivenDataSourceTest {
    @AutoClose
    private final HikariDataSource pool = newPool();

    private static HikariDataSource newPool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(TestNode.memoryDerby().get("storeUrl"));
        return pool;
    }

    private static Stream<Arguments> wrappers() {
        UnaryOperator<ConnectionFactory> pooling = factory -> {
            JmsPoolConnectionFactory pooled = new JmsPoolConnectionFactory();
            pooled.setConnectionFactory(factory);
            return pooled;
        };
        return Stream.of(
                Arguments.of((UnaryOperator<ConnectionFactory>) CachingConnectionFactory::new), Arguments.of(pooling));
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void theMessageStoreWorksThroughAWrapper(UnaryOperator<ConnectionFactory> wrap) throws SQLException {
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(pool, new Properties())) {
            ConnectionFactory wrapper = wrap.apply(factory);
            MessageStore store = MessageStore.of(wrapper);
            try (Connection transaction = pool.getConnection()) {
                transaction.setAutoCommit(false);
                store.sendWithin(transaction, TestNode.QUEUE, "undone");
                transaction.rollback();
                store.sendWithin(transaction, TestNode.QUEUE, "kept");
                transaction.commit();
            }

            assertThat(new JmsTemplate(wrapper).receiveAndConvert(TestNode.QUEUE))
                    .isEqualTo("kept");
            if (wrapper instanceof JmsPoolConnectionFactory pooled) {
                pooled.stop();
            }
        }
    }

    @Test
    void aCacheReusesItsSession() {
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(pool, new Properties())) {
            JmsTemplate jms = new JmsTemplate(new CachingConnectionFactory(factory));
            SessionCallback<Session> real = session -> ((SessionProxy) session).getTargetSession();
            Session first = jms.execute(real);

            jms.convertAndSend(TestNode.QUEUE, "text");

            assertThat(jms.receiveAndConvert(TestNode.QUEUE)).isEqualTo("text");
            assertThat(jms.execute(real)).isSameAs(first);
        }
    }

    @Test
    void factoriesOnTwoDataSourcesShareNothing() {
        try (HikariDataSource other = newPool();
                HoldfastConnectionFactory one = new HoldfastConnectionFactory(pool, new Properties());
                HoldfastConnectionFactory two = new HoldfastConnectionFactory(other, new Properties())) {
            one.createContext().createProducer().send(TestNode.QUEUE, "text");

            assertThat(two.createContext().createConsumer(TestNode.QUEUE).receiveNoWait())
                    .isNull();
            assertThat(one.createContext().createConsumer(TestNode.QUEUE).receiveBodyNoWait(String.class))
                    .isEqualTo("text");
        }
    }

    @Test
    void aSettingThatNamesAnotherStoreIsRefused() {
        assertThatThrownBy(() -> new HoldfastConnectionFactory(pool, TestNode.properties(TestNode.memoryDerby())))
                .hasMessageContaining("a DataSource and storeUrl");
    }
}
