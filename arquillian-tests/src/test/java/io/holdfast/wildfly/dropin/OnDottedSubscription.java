package io.holdfast.wildfly.dropin;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.MessageListener;

/** Has a durable subscription with dots in its name and its client id. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "java:/topic/news"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Topic"),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
            @ActivationConfigProperty(propertyName = "clientId", propertyValue = "com.shop"),
            @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "news.archive.v1")
        })
public class OnDottedSubscription extends Recorder implements MessageListener {}
