package io.holdfast.internal.wildfly;

import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jboss.as.controller.AbstractRuntimeOnlyHandler;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationDefinition;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.OperationStepHandler;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.SimpleOperationDefinitionBuilder;
import org.jboss.as.controller.access.Action.ActionEffect;
import org.jboss.as.controller.client.helpers.MeasurementUnit;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.registry.OperationEntry;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;

/** The runtime attributes and the operations of a queue or a topic, each passed on to the MBeans. */
record DestinationRuntime(Kind kind) {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final AttributeDefinition SELECTOR =
            new SimpleAttributeDefinitionBuilder("selector", ModelType.STRING, true).build();
    private static final AttributeDefinition LIMIT = new SimpleAttributeDefinitionBuilder("limit", ModelType.INT, true)
            .setDefaultValue(new ModelNode(100))
            .build();

    /** A queue or a durable subscription in one store. */
    private record Part(StoreMBean store, ModelNode info) {
        String key() {
            return info.get("key").asString();
        }
    }

    private interface Action {
        ModelNode on(String name, ModelNode operation);
    }

    void register(ManagementResourceRegistration registration) {
        metric(
                registration,
                "message-count",
                MeasurementUnit.NONE,
                name -> figures(name, "depth").sum());
        metric(
                registration,
                "oldest-message-age",
                MeasurementUnit.MILLISECONDS,
                name -> figures(name, "oldestAgeMillis").max().orElse(0));
        metric(registration, "consumer-count", MeasurementUnit.NONE, this::consumers);
        registration.registerReadOnlyAttribute(
                new SimpleAttributeDefinitionBuilder("paused", ModelType.BOOLEAN, true)
                        .setStorageRuntime()
                        .build(),
                reader((name, operation) -> new ModelNode(
                        partsOf(name).anyMatch(part -> part.info().get("paused").asBoolean()))));
        operation(registration, named("pause"), (name, operation) -> setPaused(name, true));
        operation(registration, named("resume"), (name, operation) -> setPaused(name, false));
        operation(
                registration,
                named("list-messages").setParameters(SELECTOR, LIMIT).setReadOnly(),
                this::list);
        operation(
                registration,
                named("remove-messages").setParameters(SELECTOR),
                (name, operation) -> change("delete", name, operation));
        if (kind == Kind.QUEUE) {
            operation(
                    registration,
                    named("retry-messages").setParameters(SELECTOR),
                    (name, operation) -> change("retry", name, operation));
        }
    }

    static void registerDeadLetters(ManagementResourceRegistration subsystem) {
        metric(
                subsystem,
                "dead-letter-count",
                MeasurementUnit.NONE,
                name -> StoreMBean.all().stream()
                        .mapToLong(store -> (Long) store.read("DeadLetters"))
                        .sum());
    }

    private Stream<Part> partsOf(String name) {
        return StoreMBean.all().stream()
                .flatMap(store -> store.call("destinations").asList().stream().map(info -> new Part(store, info)))
                .filter(part -> kind == Kind.QUEUE
                        ? part.key().equals(kind.keyOf(name))
                        : part.info().get("topic").asString().equals(name));
    }

    private LongStream figures(String name, String figure) {
        return partsOf(name).mapToLong(part -> part.info().get(figure).asLong());
    }

    /** A queue may have consumers before any store has a record of it. */
    private long consumers(String name) {
        Stream<ModelNode> byStore = kind == Kind.QUEUE
                ? StoreMBean.all().stream().map(store -> store.call("consumers", kind.keyOf(name)))
                : partsOf(name).map(part -> part.store().call("consumers", part.key()));
        return byStore.flatMap(nodes -> nodes.asList().stream())
                .mapToLong(node -> node.get("consumers").asLong())
                .sum();
    }

    /** Tells every store, since any of them may have the destination, or come to have it. */
    private ModelNode setPaused(String name, boolean paused) {
        StoreMBean.all().forEach(store -> store.call("setPaused", kind.keyOf(name), paused));
        return new ModelNode();
    }

    private ModelNode list(String name, ModelNode operation) {
        int limit = operation.get(LIMIT.getName()).asInt(LIMIT.getDefaultValue().asInt());
        return new ModelNode()
                .set(partsOf(name)
                        .flatMap(part ->
                                part.store().call("browse", part.key(), selectorIn(operation), limit).asList().stream())
                        .limit(limit)
                        .toList());
    }

    /** A queue's messages may be in the master's memory alone, so each store is asked. */
    private ModelNode change(String verb, String name, ModelNode operation) {
        List<ModelNode> outcomes = kind == Kind.QUEUE
                ? StoreMBean.all().stream()
                        .map(store -> store.call(verb, kind.keyOf(name), selectorIn(operation)))
                        .toList()
                : partsOf(name)
                        .map(part -> part.store().call(verb, part.key(), selectorIn(operation)))
                        .toList();
        ModelNode total = new ModelNode();
        for (String count : List.of("done", "left")) {
            total.get(count)
                    .set(outcomes.stream()
                            .mapToLong(outcome -> outcome.get(count).asLong())
                            .sum());
        }
        outcomes.stream()
                .map(outcome -> outcome.get("remark").asString())
                .filter(remark -> !remark.isEmpty())
                .forEach(total.get("remarks").setEmptyList()::add);
        return total;
    }

    private static String selectorIn(ModelNode operation) {
        return operation.get(SELECTOR.getName()).asString("");
    }

    private static SimpleOperationDefinitionBuilder named(String operation) {
        return new SimpleOperationDefinitionBuilder(operation, HoldfastExtension.descriptions("destination"))
                .setRuntimeOnly();
    }

    private static void metric(
            ManagementResourceRegistration registration,
            String attribute,
            MeasurementUnit unit,
            ToLongFunction<String> figure) {
        registration.registerMetric(
                new SimpleAttributeDefinitionBuilder(attribute, ModelType.LONG, true)
                        .setStorageRuntime()
                        .setMeasurementUnit(unit)
                        .build(),
                reader((name, operation) -> new ModelNode(figure.applyAsLong(name))));
    }

    /** A figure that cannot be read stays undefined, so that an outage neither shows as zero nor fails a read of the whole model. */
    private static OperationStepHandler reader(Action action) {
        return handler(false, (name, operation) -> {
            try {
                return action.on(name, operation);
            } catch (IllegalStateException e) {
                LOG.log(System.Logger.Level.DEBUG, "A figure cannot be read", e);
                return new ModelNode();
            }
        });
    }

    private static void operation(
            ManagementResourceRegistration registration, SimpleOperationDefinitionBuilder builder, Action action) {
        OperationDefinition definition = builder.build();
        registration.registerOperationHandler(
                definition, handler(!definition.getFlags().contains(OperationEntry.Flag.READ_ONLY), action));
    }

    private static OperationStepHandler handler(boolean writes, Action action) {
        return new AbstractRuntimeOnlyHandler() {
            @Override
            protected void executeRuntimeStep(OperationContext context, ModelNode operation)
                    throws OperationFailedException {
                // The server checks a role's rights only when a step asks for them.
                context.authorize(operation, Set.of(writes ? ActionEffect.WRITE_RUNTIME : ActionEffect.READ_RUNTIME))
                        .failIfDenied(operation);
                try {
                    context.getResult().set(action.on(context.getCurrentAddressValue(), operation));
                } catch (IllegalStateException e) {
                    throw new OperationFailedException(String.valueOf(e.getMessage()));
                }
            }
        };
    }
}
