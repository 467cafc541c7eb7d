package io.holdfast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.message.HeaderDestination;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReceivedDestinationsTest {
    @Test
    void aStoredDestinationComesBackAsItsOwnKind() {
        assertThat(TemporaryDestinations.inHeader(new HeaderDestination(false, false, "q")))
                .isEqualTo(new HoldfastQueue("q"))
                .isNotInstanceOf(TemporaryQueue.class);
        assertThat(TemporaryDestinations.inHeader(new HeaderDestination(true, false, "t")))
                .isEqualTo(new HoldfastTopic("t"))
                .isNotInstanceOf(TemporaryTopic.class);
    }

    @Test
    void aReceiverCannotDeleteTheSendersTemporaryDestination() throws JMSException {
        var queue = (TemporaryQueue) TemporaryDestinations.inHeader(new HeaderDestination(false, true, "q"));
        var topic = (TemporaryTopic) TemporaryDestinations.inHeader(new HeaderDestination(true, true, "t"));

        assertThat(List.of(queue.getQueueName(), topic.getTopicName())).containsExactly("q", "t");
        assertThatThrownBy(queue::delete).isInstanceOf(JMSException.class);
        assertThatThrownBy(topic::delete).isInstanceOf(JMSException.class);
    }
}
