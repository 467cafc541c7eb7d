package io.holdfast.internal.cli;

import io.holdfast.internal.admin.BodyText;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints each message, and only then consumes it. */
@Command(
        name = "receive",
        description = "Consumes messages and prints one body a line, until the queue is empty."
                + " It needs the lease, so it is refused beside a live master.")
final class ReceiveCommand extends QueueCommand {
    private record Received(String id, String body) {}

    @Option(names = "--count", paramLabel = "N", description = "Stop after this many.")
    private long count = Long.MAX_VALUE;

    @Override
    long count() {
        return count;
    }

    @Override
    boolean needsLease() {
        return true;
    }

    @Override
    void work(Session session, Queue queue, Output out) throws JMSException {
        MessageConsumer consumer = session.createConsumer(queue);
        try (Output.Listing<Received> listing = out.listing(received -> out.line(BodyLine.of(received.body())))) {
            while (listing.count() < count) {
                Message message = consumer.receiveNoWait();
                if (message == null) {
                    return;
                }
                listing.add(new Received(message.getJMSMessageID(), BodyText.of(message)));
                if (out.hasFailed()) {
                    throw new JMSException("The output is closed or full, so message %s stays in the queue"
                            .formatted(message.getJMSMessageID()));
                }
                session.commit();
            }
        }
    }
}
