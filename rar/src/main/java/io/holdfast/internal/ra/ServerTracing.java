package io.holdfast.internal.ra;

import io.holdfast.internal.client.ConsumerSpec;
import io.holdfast.internal.client.Tracing;
import io.holdfast.internal.model.DestinationName;
import jakarta.jms.Message;

/** Traces sends, and deliveries to beans, if the server gives deployments OpenTelemetry. */
interface ServerTracing extends Tracing {
    /** Wraps each call of one bean. */
    interface Deliveries {
        Deliveries UNTRACED = (message, call) -> call.run();

        void process(Message message, Runnable call);
    }

    /** Call this on the thread that activates the bean, which alone sees the bean's application. */
    Deliveries deliveriesOf(ConsumerSpec consumer);

    static ServerTracing find() {
        try {
            Class.forName("io.opentelemetry.api.OpenTelemetry", false, ServerTracing.class.getClassLoader());
            Class.forName("jakarta.enterprise.inject.spi.BeanManager", false, ServerTracing.class.getClassLoader());
            return new OpenTelemetryTracing();
        } catch (ClassNotFoundException off) {
            return new ServerTracing() {
                @Override
                public Send begin(DestinationName destination) {
                    return Send.UNTRACED;
                }

                @Override
                public Deliveries deliveriesOf(ConsumerSpec consumer) {
                    return Deliveries.UNTRACED;
                }
            };
        }
    }
}
