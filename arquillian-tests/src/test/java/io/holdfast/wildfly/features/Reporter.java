package io.holdfast.wildfly.features;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.jms.MessageListener;

/** A durable subscriber with its factory's client id and its own transactions, as written for ActiveMQ Classic. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "news"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "javax.jms.Topic"),
            @ActivationConfigProperty(propertyName = "useJndi", propertyValue = "false"),
            @ActivationConfigProperty(propertyName = "connectionFactoryLookup", propertyValue = Definitions.FACTORY),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
            @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "reports"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "1"),
            @ActivationConfigProperty(propertyName = "userName", propertyValue = "alice"),
            @ActivationConfigProperty(propertyName = "password", propertyValue = "looking-glass")
        })
@TransactionManagement(TransactionManagementType.BEAN)
public class Reporter extends Listener implements MessageListener {}
