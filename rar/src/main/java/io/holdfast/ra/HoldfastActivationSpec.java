package io.holdfast.ra;

import io.holdfast.internal.ra.ActivationProperties;
import io.holdfast.internal.ra.ServerState;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import org.jspecify.annotations.Nullable;

/** The activation properties of a message-driven bean. The server drops a property that has no setter here. */
public final class HoldfastActivationSpec implements ActivationSpec {
    private final ActivationProperties properties = new ActivationProperties();
    private @Nullable ResourceAdapter adapter;

    public HoldfastActivationSpec() {}

    /** WildFly exits if this throws during its boot. The adapter then reports the fault, when it activates the bean. */
    @Override
    public void validate() throws InvalidPropertyException {
        if (!ServerState.isBooting()) {
            properties.check();
        }
    }

    ActivationProperties properties() {
        return properties;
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
        return properties.get("destinationLookup");
    }

    public void setDestinationLookup(@Nullable String value) {
        properties.set("destinationLookup", value);
    }

    public String getConnectionFactoryLookup() {
        return properties.get("connectionFactoryLookup");
    }

    public void setConnectionFactoryLookup(@Nullable String value) {
        properties.set("connectionFactoryLookup", value);
    }

    public String getDestinationType() {
        return properties.get("destinationType");
    }

    public void setDestinationType(@Nullable String value) {
        properties.set("destinationType", value);
    }

    public String getMessageSelector() {
        return properties.get("messageSelector");
    }

    public void setMessageSelector(@Nullable String value) {
        properties.set("messageSelector", value);
    }

    public String getAcknowledgeMode() {
        return properties.get("acknowledgeMode");
    }

    public void setAcknowledgeMode(@Nullable String value) {
        properties.set("acknowledgeMode", value);
    }

    public String getSubscriptionDurability() {
        return properties.get("subscriptionDurability");
    }

    public void setSubscriptionDurability(@Nullable String value) {
        properties.set("subscriptionDurability", value);
    }

    public String getClientId() {
        return properties.get("clientId");
    }

    public void setClientId(@Nullable String value) {
        properties.set("clientId", value);
    }

    public String getSubscriptionName() {
        return properties.get("subscriptionName");
    }

    public void setSubscriptionName(@Nullable String value) {
        properties.set("subscriptionName", value);
    }

    public String getDestination() {
        return properties.get("destination");
    }

    public void setDestination(@Nullable String value) {
        properties.set("destination", value);
    }

    public String getUseJndi() {
        return properties.get("useJndi");
    }

    public void setUseJndi(@Nullable String value) {
        properties.set("useJndi", value);
    }

    public String getMaxSessions() {
        return properties.get("maxSessions");
    }

    public void setMaxSessions(@Nullable String value) {
        properties.set("maxSessions", value);
    }

    public String getShareSubscriptions() {
        return properties.get("shareSubscriptions");
    }

    public void setShareSubscriptions(@Nullable String value) {
        properties.set("shareSubscriptions", value);
    }

    public String getNoLocal() {
        return properties.get("noLocal");
    }

    public void setNoLocal(@Nullable String value) {
        properties.set("noLocal", value);
    }

    public String getExclusive() {
        return properties.get("exclusive");
    }

    public void setExclusive(@Nullable String value) {
        properties.set("exclusive", value);
    }

    public String getUser() {
        return properties.get("user");
    }

    public void setUser(@Nullable String value) {
        properties.set("user", value);
    }

    public void setPassword(@Nullable String value) {
        properties.set("password", value);
    }

    /** As Artemis spells it. */
    public void setClientID(@Nullable String value) {
        setClientId(value);
    }

    /** As Artemis spells it. */
    public void setUseJNDI(@Nullable String value) {
        setUseJndi(value);
    }

    /** As Artemis spells it. */
    public void setMaxSession(@Nullable String value) {
        setMaxSessions(value);
    }

    /** As ActiveMQ Classic spells it. */
    public void setUserName(@Nullable String value) {
        setUser(value);
    }
}
