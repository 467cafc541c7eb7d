package io.holdfast.internal.cli;

import io.holdfast.internal.admin.BodyText;
import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.text.Text;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that run as a node while they work on one queue, and become master if no other node is. */
final class QueueCommands {
    private static final String QUEUE = "The queue's name, in which letter case counts.";
    private static final int PER_TRANSACTION = 500;

    private record Received(String id, String body) {}

    /** Works in a transacted session of a started connection. */
    private interface QueueWork {
        void run(Session session, Queue queue, Output out) throws JMSException;
    }

    private QueueCommands() {}

    @Command(name = "send", description = "Sends text messages. Beside a live master they go through its inbox.")
    static void send(
            @Mixin Invocation call,
            @Option(names = "--text", required = true, paramLabel = "TEXT", description = "The body of each message.")
                    String text,
            @Parameters(paramLabel = "QUEUE", description = QUEUE) String name,
            @Option(
                            names = "--count",
                            paramLabel = "N",
                            defaultValue = "1",
                            description = "How many to send. The default is 1.")
                    long count)
            throws JMSException {
        call.checkIsPositive("--count", count);
        onQueue(
                call,
                name,
                /* consumes= */ false,
                (session, queue, out) -> {
                    MessageProducer producer = session.createProducer(queue);
                    long committed = 0;
                    try {
                        for (long sent = 1; sent <= count; sent++) {
                            producer.send(session.createTextMessage(text));
                            if (sent % PER_TRANSACTION == 0 || sent == count) {
                                session.commit();
                                committed = sent;
                            }
                        }
                    } finally {
                        // After a failure too, so that the user knows where to go on from.
                        String words =
                                "Sent " + Formats.messages(committed) + " to " + Text.printable(queue.getQueueName());
                        out.result(Map.of("sent", committed), words);
                    }
                });
    }

    /** Prints each message, and only then consumes it. */
    @Command(
            name = "receive",
            description = "Consumes messages and prints one body a line, until the queue is empty."
                    + " Beside a live master it competes with the other consumers.")
    static void receive(
            @Mixin Invocation call,
            @Parameters(paramLabel = "QUEUE", description = QUEUE) String name,
            @Option(names = "--count", paramLabel = "N", description = "Stop after this many.") @Nullable Long given)
            throws JMSException {
        long count = given == null ? Long.MAX_VALUE : given;
        call.checkIsPositive("--count", count);
        onQueue(
                call,
                name,
                /* consumes= */ true,
                (session, queue, out) -> {
                    MessageConsumer consumer = session.createConsumer(queue);
                    try (Output.Listing<Received> listing =
                            out.listing(received -> out.line(BodyLine.of(received.body())))) {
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
                });
    }

    private static void onQueue(Invocation call, String name, boolean consumes, QueueWork work) throws JMSException {
        Queue queue =
                new HoldfastQueue(Client.named(DestinationName.Kind.QUEUE, name).name());
        Settings settings = call.settings().ofNode().orElse(Setting.NODE_NAME, GivenSettings::ownNodeName);
        try (NodeHandle handle = Invocation.openNode(settings, consumes)) {
            Client client = new Client(handle, settings);
            if (consumes) {
                StoreAccess home = client.homeOf(Client.nameOf(queue));
                home.checkReachesQueues("On a journal, or with standbyConsumes=false, only the master receives.");
                home.awaitInbox();
            }
            try (Connection connection = client.connect(Domain.QUEUES, client.clientId(), closed -> {})) {
                connection.start();
                work.run(connection.createSession(Session.SESSION_TRANSACTED), queue, call.out());
            }
        }
    }
}
