package io.holdfast.internal.wildfly;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.naming.Reference;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathElement;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.operations.validation.StringAllowedValuesValidator;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;

/** The resource {@code connection-factory}. */
final class FactoryDefinition extends BoundDefinition {
    static final PathElement PATH = PathElement.pathElement("connection-factory");

    private static final AttributeDefinition TRANSACTIONS = new SimpleAttributeDefinitionBuilder(
                    "transactions", ModelType.STRING, true)
            .setDefaultValue(new ModelNode("container"))
            .setValidator(new StringAllowedValuesValidator("container", "none", "application"))
            .setRestartAllServices()
            .build();

    private static final AttributeDefinition CLIENT_ID = new SimpleAttributeDefinitionBuilder(
                    "client-id", ModelType.STRING, true)
            .setAllowExpression(true)
            .setRestartAllServices()
            .build();

    static final List<AttributeDefinition> ATTRIBUTES = List.of(ENTRIES, TRANSACTIONS, CLIENT_ID);

    FactoryDefinition() {
        super(PATH, "factory", ATTRIBUTES);
    }

    @Override
    Reference describe(OperationContext context, ModelNode model) throws OperationFailedException {
        return Adapter.factory(
                TRANSACTIONS.resolveModelAttribute(context, model).asString(),
                Map.of(
                        "clientId",
                        CLIENT_ID.resolveModelAttribute(context, model).asString("")));
    }

    /** Names an attribute of one of Artemis's factories that applications rely on, and that Holdfast does not have. */
    static Optional<String> lackIn(UnaryOperator<String> attributes) {
        return Stream.of(
                        Map.entry("allow-local-transactions", "Use java:/ConnectionFactory for local transactions"),
                        Map.entry("auto-group", "Set JMSXGroupID on the messages"),
                        Map.entry("group-id", "Set JMSXGroupID on the messages"))
                .filter(lack -> !attributes.apply(lack.getKey()).matches("|false"))
                .map(lack -> "%s, which Holdfast lacks. %s, and remove it".formatted(lack.getKey(), lack.getValue()))
                .findFirst();
    }
}
