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
import io.holdfast.jms.HoldfastTopic;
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

/** The commands that run as a node while they send or receive, and become master if no other node is. */
final class QueueCommands {
    private static final String QUEUE = "The queue's name, in which letter case counts.";
    private static final int PER_TRANSACTION = 500;

    private record Received(String id, String body) {}

    /** Works in a transacted session of a started connection. */
    private interface SessionWork {
        void run(Session session, Output out) throws JMSException;
    }

    private QueueCommands() {}

    @Command(
            name = "send",
            description = "Sends messages to a queue or a topic. Beside a live master they go through its inbox.")
    static void send(
            @Mixin Invocation call,
            @Mixin MessageOptions options,
            @Parameters(paramLabel = "NAME", description = QUEUE) String name,
            @Option(names = "--topic", description = "NAME is a topic.") boolean topic,
            @Option(
                            names = "--count",
                            paramLabel = "N",
                            defaultValue = "1",
                            description = "How many to send. The default is 1.")
                    long count)
            throws JMSException {
        call.checkIsPositive("--count", count);
        MessageOptions.Maker maker =
                options.read(call.terminal().in(), call.settings().ofNode().bytes(Setting.MAX_MESSAGE_BYTES));
        String target = Client.named(topic ? DestinationName.Kind.TOPIC : DestinationName.Kind.QUEUE, name)
                .name();
        asNode(call, null, (session, out) -> {
            MessageProducer producer =
                    session.createProducer(topic ? new HoldfastTopic(target) : new HoldfastQueue(target));
            Message message = maker.make(session, producer);
            long committed = 0;
            try {
                for (long sent = 1; sent <= count; sent++) {
                    producer.send(message);
                    if (sent % PER_TRANSACTION == 0 || sent == count) {
                        session.commit();
                        committed = sent;
                    }
                }
            } finally {
                // After a failure too, so that the user knows where to go on from.
                String words = "Sent " + Formats.messages(committed) + " to " + (topic ? "topic " : "")
                        + Text.printable(target);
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
        Queue queue =
                new HoldfastQueue(Client.named(DestinationName.Kind.QUEUE, name).name());
        asNode(call, queue, (session, out) -> {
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
        });
    }

    /** @param source the queue to consume from, or null for a node that only sends */
    private static void asNode(Invocation call, @Nullable Queue source, SessionWork work) throws JMSException {
        Settings settings = call.settings().ofNode().orElse(Setting.NODE_NAME, GivenSettings::ownNodeName);
        try (NodeHandle handle = Invocation.openNode(settings, source != null)) {
            Client client = new Client(handle, settings);
            if (source != null) {
                StoreAccess home = client.homeOf(Client.nameOf(source));
                home.checkReachesQueues("On a journal, or with standbyConsumes=false, only the master receives.");
                home.awaitInbox();
            }
            try (Connection connection = client.connect(Domain.BOTH, client.clientId(), closed -> {})) {
                connection.start();
                work.run(connection.createSession(Session.SESSION_TRANSACTED), call.out());
            }
        }
    }
}
