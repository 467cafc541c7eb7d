package io.holdfast.internal.ra;

import io.holdfast.internal.client.ConsumerSpec;
import io.holdfast.internal.client.MetaData;
import io.holdfast.internal.context.Unchecked;
import io.holdfast.internal.model.DestinationName;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.jms.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes spans by OpenTelemetry's conventions for messaging. In WildFly each application has an OpenTelemetry of its own. */
final class OpenTelemetryTracing implements ServerTracing {
    private static final String MESSAGE_ID = "messaging.message.id";

    private static final TextMapGetter<Message> PROPERTIES = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Message message) {
            return List.of();
        }

        @Override
        public @Nullable String get(@Nullable Message message, String key) {
            return message == null ? null : Unchecked.call(() -> message.getStringProperty(propertyFor(key)));
        }
    };

    /** OpenTelemetry's own JMS instrumentation spells a key so, since a property's name cannot have a dash. */
    private static String propertyFor(String key) {
        return key.replace("-", "__dash__");
    }

    private static Optional<OpenTelemetry> ofApplication() {
        return Names.find("java:comp/BeanManager", BeanManager.class)
                .map(beans -> beans.createInstance().select(OpenTelemetry.class))
                .filter(Instance::isResolvable)
                .map(Instance::get);
    }

    private static SpanBuilder span(OpenTelemetry telemetry, String operation, DestinationName destination) {
        return telemetry
                .getTracer("io.holdfast", MetaData.VERSION)
                .spanBuilder(destination.isTemporary() ? operation : operation + " " + destination.name())
                .setAttribute("messaging.system", "jms")
                .setAttribute("messaging.operation.name", operation)
                .setAttribute("messaging.operation.type", operation)
                .setAttribute("messaging.destination.name", destination.name())
                .setAttribute("messaging.destination.temporary", destination.isTemporary());
    }

    private static void fail(Span span, Throwable failure) {
        span.setAttribute("error.type", failure.getClass().getName())
                .setStatus(StatusCode.ERROR)
                .recordException(failure);
    }

    @Override
    public Send begin(DestinationName destination) {
        return ofApplication().map(telemetry -> begin(telemetry, destination)).orElse(Send.UNTRACED);
    }

    private static Send begin(OpenTelemetry telemetry, DestinationName destination) {
        Span span = span(telemetry, "send", destination)
                .setSpanKind(SpanKind.PRODUCER)
                .startSpan();
        Map<String, String> properties = new HashMap<>();
        telemetry
                .getPropagators()
                .getTextMapPropagator()
                .inject(
                        Context.current().with(span),
                        properties,
                        (carrier, key, value) -> properties.put(propertyFor(key), value));
        return new Send() {
            @Override
            public Map<String, String> properties() {
                return properties;
            }

            @Override
            public void succeeded(String messageId) {
                span.setAttribute(MESSAGE_ID, messageId).end();
            }

            @Override
            public void failed(Throwable failure) {
                fail(span, failure);
                span.end();
            }
        };
    }

    @Override
    public Deliveries deliveriesOf(ConsumerSpec consumer) {
        return ofApplication()
                .<Deliveries>map(telemetry -> (message, call) -> process(telemetry, consumer, message, call))
                .orElse(Deliveries.UNTRACED);
    }

    @SuppressWarnings("try") // The scope only has to be closed.
    private static void process(OpenTelemetry telemetry, ConsumerSpec consumer, Message message, Runnable call) {
        Context sent = telemetry.getPropagators().getTextMapPropagator().extract(Context.root(), message, PROPERTIES);
        SpanBuilder builder = span(telemetry, "process", consumer.destination())
                .setSpanKind(SpanKind.CONSUMER)
                .setParent(sent)
                .addLink(Span.fromContext(sent).getSpanContext())
                .setAttribute(MESSAGE_ID, Unchecked.call(message::getJMSMessageID));
        if (consumer.name() != null) {
            builder.setAttribute("messaging.destination.subscription.name", consumer.name());
        }
        Span span = builder.startSpan();
        try (Scope current = sent.with(span).makeCurrent()) {
            call.run();
        } catch (RuntimeException | Error e) {
            fail(span, e);
            throw e;
        } finally {
            span.end();
        }
    }
}
