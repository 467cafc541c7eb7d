package io.holdfast.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.ra.ServerState;
import io.holdfast.internal.store.DestinationName;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** The activation properties of a message-driven bean. */
public final class HoldfastActivationSpec implements ActivationSpec {
    private static final int DEFAULT_SESSIONS = 8;
    private static final int MOST_SESSIONS = 1000;

    private @Nullable ResourceAdapter adapter;
    private String destinationLookup = "";
    private String destination = "";
    private String destinationType = "";
    private String messageSelector = "";
    private String acknowledgeMode = "";
    private String maxSessions = "";

    public HoldfastActivationSpec() {}

    /** WildFly exits if this throws during its boot. The adapter then reports the fault, when it activates the bean. */
    @Override
    public void validate() throws InvalidPropertyException {
        if (!ServerState.isBooting()) {
            check();
        }
    }

    private void check() throws InvalidPropertyException {
        if (destinationLookup.isEmpty() == destination.isEmpty()) {
            throw new InvalidPropertyException(
                    "Set exactly one of the activation properties destinationLookup (a JNDI name) and destination (a queue's name)");
        }
        if (!destinationType.matches("(?i)|(jakarta\\.jms\\.|javax\\.jms\\.)?queue")) {
            throw invalid("destinationType", destinationType, "jakarta.jms.Queue: this release has no topics");
        }
        // The server would drop a property that had no setter, and the bean would then get every message.
        if (!messageSelector.isEmpty()) {
            throw invalid("messageSelector", messageSelector, "left out: this release has no selectors");
        }
        if (!acknowledgeMode.matches("(?i)|(auto|dups[-_]ok)[-_]acknowledge")) {
            throw invalid("acknowledgeMode", acknowledgeMode, "Auto-acknowledge or Dups-ok-acknowledge");
        }
        sessions();
    }

    int sessions() throws InvalidPropertyException {
        if (maxSessions.isEmpty()) {
            return DEFAULT_SESSIONS;
        }
        int sessions = maxSessions.matches("[0-9]{1,9}") ? Integer.parseInt(maxSessions) : 0;
        if (sessions < 1 || sessions > MOST_SESSIONS) {
            throw invalid("maxSessions", maxSessions, "a whole number from 1 to " + MOST_SESSIONS);
        }
        return sessions;
    }

    DestinationName queue() throws InvalidPropertyException {
        check();
        try {
            return destinationLookup.isEmpty()
                    ? Client.named(DestinationName.Kind.QUEUE, destination)
                    : Client.nameOf(lookUp());
        } catch (JMSException e) {
            throw new InvalidPropertyException("The bean's destination cannot be used. " + e.getMessage(), e);
        }
    }

    @SuppressWarnings("BanJNDI") // The name is the application's own configuration.
    private Destination lookUp() throws InvalidPropertyException {
        try {
            if (InitialContext.<Object>doLookup(destinationLookup) instanceof Destination found) {
                return found;
            }
            throw invalid("destinationLookup", destinationLookup, "the JNDI name of a queue");
        } catch (NamingException e) {
            InvalidPropertyException error =
                    invalid("destinationLookup", destinationLookup, "bound: add an administered object of that name");
            error.addSuppressed(e);
            throw error;
        }
    }

    private static InvalidPropertyException invalid(String property, String value, String wanted) {
        return new InvalidPropertyException(
                "Activation property %s is '%s'; it must be %s".formatted(property, value, wanted));
    }

    private static String clean(@Nullable String value) {
        return value == null ? "" : value.strip();
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return adapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter resourceAdapter) {
        adapter = resourceAdapter;
    }

    public String getDestinationLookup() {
        return destinationLookup;
    }

    public void setDestinationLookup(@Nullable String value) {
        destinationLookup = clean(value);
    }

    public String getDestination() {
        return destination;
    }

    public void setDestination(@Nullable String value) {
        destination = clean(value);
    }

    public String getDestinationType() {
        return destinationType;
    }

    public void setDestinationType(@Nullable String value) {
        destinationType = clean(value);
    }

    public String getMessageSelector() {
        return messageSelector;
    }

    public void setMessageSelector(@Nullable String value) {
        messageSelector = clean(value);
    }

    public String getAcknowledgeMode() {
        return acknowledgeMode;
    }

    public void setAcknowledgeMode(@Nullable String value) {
        acknowledgeMode = clean(value);
    }

    public String getMaxSessions() {
        return maxSessions;
    }

    public void setMaxSessions(@Nullable String value) {
        maxSessions = clean(value);
    }
}
