package io.holdfast.wildfly.dropin;

import io.opentelemetry.api.trace.Span;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import java.util.Set;

/** Sends to the queue "traced" from a request, which the server traces. */
@ApplicationPath("/")
public class Traced extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(Sender.class);
    }

    /** Answers with the request's trace and span. */
    @Path("/send")
    public static class Sender {
        @Inject
        private JMSContext jms;

        @GET
        public String send() {
            jms.createProducer().send(jms.createQueue("traced"), "text");
            return Span.current().getSpanContext().getTraceId() + " "
                    + Span.current().getSpanContext().getSpanId();
        }
    }
}
