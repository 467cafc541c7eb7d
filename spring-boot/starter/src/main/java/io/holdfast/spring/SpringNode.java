package io.holdfast.spring;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.client.FactoryMethods;
import io.holdfast.internal.client.HoldfastConnection;
import io.holdfast.internal.client.PlainConnections;
import io.holdfast.internal.client.Tracing;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The application's node. Its sessions follow Spring's transactions on the application's DataSource. */
final class SpringNode implements AutoCloseable {
    private final NodeHandle handle;
    private final Client client;
    private final PlainConnections connections;
    private final Optional<TransactionJoiner> transactions;

    /**
     * @param joined gives the transactions to follow, if any
     * @param ownPackages the application's packages, whose classes an ObjectMessage may hold
     */
    SpringNode(Settings settings, Function<Node, Optional<TransactionJoiner>> joined, List<String> ownPackages) {
        this.handle = NodeHandle.open(settings, ThreadScheduler.onDaemonThreads());
        try {
            this.transactions = joined.apply(handle.node());
            transactions.ifPresent(joining -> DataSourceCheck.checkJoinable(joining.node(), joining.dataSource()));
            this.client = new Client(
                    handle,
                    settings,
                    type -> ownPackages.stream()
                            .anyMatch(own -> !own.isEmpty() && type.getName().startsWith(own + ".")),
                    Tracing.NONE,
                    transactions.orElse(null));
        } catch (RuntimeException e) {
            handle.close();
            throw e;
        }
        this.connections = new PlainConnections(client);
    }

    ConnectionFactory connectionFactory() {
        return new Factory();
    }

    private final class Factory extends FactoryMethods {
        @Override
        protected HoldfastConnection connect(Domain domain, @Nullable String user, @Nullable String password)
                throws JMSException {
            client.checkLogin(user, password);
            return connections.connect(domain, client.clientId());
        }
    }

    Node node() {
        return handle.node();
    }

    /** Is empty with {@code holdfast.one-commit=false}, or with no DataSource. */
    Optional<TransactionJoiner> transactions() {
        return transactions;
    }

    /** Returns Actuator's word for the node's state. */
    String health() {
        return node().canSend() ? "UP" : "DOWN";
    }

    Map<String, String> roles() {
        Map<String, String> roles = new TreeMap<>(Map.of("node", node().name()));
        for (Broker broker : node().brokers().all()) {
            roles.put(
                    broker.storeName().isEmpty() ? "role" : "role on " + broker.storeName(),
                    broker.status().role().name());
        }
        return roles;
    }

    @Override
    public void close() {
        connections.close();
        handle.close();
    }
}
