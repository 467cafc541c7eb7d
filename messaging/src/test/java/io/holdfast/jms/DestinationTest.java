package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class DestinationTest {
    @Test
    void areEqualByKindAndExactName() {
        var configured = new HoldfastQueue();
        configured.setName("Orders");
        assertThat((Object) configured)
                .isEqualTo(new HoldfastQueue("Orders"))
                .hasSameHashCodeAs(new HoldfastQueue("Orders"))
                .isNotEqualTo(new HoldfastQueue("orders"))
                .isNotEqualTo(new HoldfastTopic("Orders"));
    }

    @Test
    void anUnsetNameIsReportedByItsProperty() {
        assertThatThrownBy(new HoldfastQueue()::getQueueName)
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("'name'");
        assertThatThrownBy(new HoldfastTopic()::getTopicName)
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("'name'");
    }

    @Test
    void surviveSerialization() throws Exception {
        List<Destination> destinations = List.of(new HoldfastQueue("q"), new HoldfastTopic("t"));
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(destinations);
        }
        try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            assertThat(in.readObject()).isEqualTo(destinations);
        }
    }

    @Test
    void equalTheProxyThatAServerBindsForThem() {
        Queue queue = new HoldfastQueue("a");
        Topic topic = new HoldfastTopic("a");

        assertThat(queue).isEqualTo(proxy(Queue.class, queue)).isNotEqualTo(proxy(Queue.class, new HoldfastQueue("b")));
        assertThat(topic).isEqualTo(proxy(Topic.class, topic)).isNotEqualTo(proxy(Queue.class, queue));
    }

    private static Object proxy(Class<?> type, Object real) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> method.invoke(real, arguments));
    }
}
