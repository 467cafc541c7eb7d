package io.holdfast.internal.cli;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.node.NodeShare;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command that is a node of the store for as long as it works on one queue: the master, if there is no other. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class QueueCommand implements Callable<Integer> {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "QUEUE", description = "The queue's name, in which letter case counts.")
    private String queueName;

    abstract long count();

    abstract boolean needsLease();

    /** Works in a transacted session of a started connection. */
    abstract void work(Session session, Queue queue, PrintWriter out) throws JMSException;

    @Override
    public final Integer call() throws JMSException {
        if (count() < 1) {
            throw new ParameterException(spec.commandLine(), "--count is " + count() + "; it must be 1 or more");
        }
        Queue queue = new HoldfastQueue(
                Client.named(DestinationName.Kind.QUEUE, queueName).name());
        Settings settings = root.allSettings().orElse(Setting.NODE_NAME, HoldfastCommand::ownNodeName);
        try (NodeShare share = HoldfastCommand.openNode(settings)) {
            Client client = new Client(share, settings);
            if (needsLease()) {
                share.node()
                        .awaitWrite(client.homeOf(Client.nameOf(queue))
                                .awaitMaster("Only the master receives.")
                                .caughtUp());
            }
            try (Connection connection = client.connect(Domain.QUEUES, closed -> {})) {
                connection.start();
                work(
                        connection.createSession(Session.SESSION_TRANSACTED),
                        queue,
                        spec.commandLine().getOut());
            }
        }
        return 0;
    }
}
