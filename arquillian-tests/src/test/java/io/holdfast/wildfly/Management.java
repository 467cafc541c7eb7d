package io.holdfast.wildfly;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.as.controller.client.ModelControllerClient;
import org.jboss.as.controller.client.helpers.Operations;
import org.jboss.dmr.ModelNode;

/** Management operations on a running server. Addresses are written as in the CLI. */
record Management(Ports ports) {
    static final String ADAPTER = "/subsystem=resource-adapters/resource-adapter=holdfast";
    static final String FACTORY = ADAPTER + "/connection-definitions=ConnectionFactory";

    private static final String TRANSACTION_LOG = "/subsystem=transactions/log-store=log-store";
    private static final Pattern STEP = Pattern.compile("/([^=]+)=([^/]+)");

    ModelNode read(String address, String attribute) throws IOException {
        return execute(address, "read-attribute", Map.of("name", attribute));
    }

    void write(String address, String attribute, String value) throws IOException {
        execute(address, "write-attribute", Map.of("name", attribute, "value", value));
    }

    /** The transactions that Narayana has decided to commit, and has yet to finish. */
    List<ModelNode> loggedTransactions() throws IOException {
        execute(TRANSACTION_LOG, "probe", Map.of());
        return execute(TRANSACTION_LOG, "read-children-names", Map.of("child-type", "transactions"))
                .asList();
    }

    /** Connects afresh each time, because these servers are reloaded and killed. */
    ModelNode execute(String address, String name, Map<String, String> parameters) throws IOException {
        ModelNode path = new ModelNode().setEmptyList();
        STEP.matcher(address).results().forEach(step -> path.add(step.group(1), step.group(2)));
        ModelNode operation = Operations.createOperation(name, path);
        parameters.forEach((key, value) ->
                operation.get(key).set(value.startsWith("[") ? ModelNode.fromString(value) : new ModelNode(value)));
        try (ModelControllerClient client = ModelControllerClient.Factory.create(Ports.HOST, ports.management())) {
            ModelNode answer = client.execute(operation);
            if (!Operations.isSuccessfulOutcome(answer)) {
                throw new IOException(address + ":" + name + " failed: " + Operations.getFailureDescription(answer));
            }
            return Operations.readResult(answer);
        }
    }
}
