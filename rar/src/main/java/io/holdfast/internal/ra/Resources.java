package io.holdfast.internal.ra;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.client.DestinationSyntax;
import jakarta.jms.JMSException;
import java.util.Locale;
import java.util.Set;
import javax.naming.RefAddr;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Makes what the WildFly extension describes in a JNDI Reference, since that module cannot link against these classes.
 * The Reference's class name says what is wanted, and its addresses give the details.
 */
record Resources(PooledConnectionFactory installed, Reference wanted) {

    @Nullable
    Object make() throws JMSException {
        return switch (wanted.getClassName()) {
            case "jakarta.jms.Queue" -> DestinationSyntax.queue(find("name"), Set.of());
            case "jakarta.jms.Topic" -> DestinationSyntax.topic(find("name"));
            case "jakarta.jms.ConnectionFactory" ->
                installed.sibling(
                        new Identity(find("user"), find("password"), find("clientId")),
                        PooledConnectionFactory.Transactions.valueOf(
                                requireNonNull(find("transactions")).toUpperCase(Locale.ROOT)));
            case "node-name" -> installed.client().node().name();
            case "ready" -> installed.engine().isReady();
            default -> null;
        };
    }

    private @Nullable String find(String type) {
        RefAddr address = wanted.get(type);
        return address != null && address.getContent() instanceof String text && !text.isEmpty() ? text : null;
    }
}
