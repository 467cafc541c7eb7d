package io.holdfast.wildfly.features;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.MessageListener;

/** A subscriber that is not durable, as written for Artemis. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = Definitions.NEWS),
            @ActivationConfigProperty(propertyName = "useJNDI", propertyValue = "true"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "1"),
            @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "JMSPriority > 4"),
            @ActivationConfigProperty(propertyName = "user", propertyValue = "alice"),
            @ActivationConfigProperty(propertyName = "password", propertyValue = "looking-glass")
        })
public class Headlines extends Listener implements MessageListener {}
