package io.holdfast.wildfly.features;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.MessageListener;

/** A durable subscriber with neither a client id nor a name. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = Definitions.NEWS),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "1")
        })
public class Archivist extends Listener implements MessageListener {}
