package io.holdfast.wildfly.features;

import jakarta.ejb.Stateless;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSDestinationDefinition;

/** The application's own resources. The queue's annotation is portable, and web.xml adds what WildFly needs. */
@JMSConnectionFactoryDefinition(
        name = Definitions.FACTORY,
        resourceAdapter = "holdfast",
        clientId = "newsroom",
        user = "alice",
        password = "looking-glass",
        minPoolSize = 1,
        maxPoolSize = 3)
@JMSConnectionFactoryDefinition(
        name = Definitions.UNTRANSACTED,
        interfaceName = "jakarta.jms.QueueConnectionFactory",
        resourceAdapter = "holdfast",
        transactional = false)
@JMSConnectionFactoryDefinition(
        name = Definitions.LOCKED_OUT,
        interfaceName = "jakarta.jms.TopicConnectionFactory",
        resourceAdapter = "holdfast",
        user = "alice",
        password = "forgotten")
@JMSDestinationDefinition(
        name = Definitions.NEWS,
        interfaceName = "jakarta.jms.Topic",
        resourceAdapter = "holdfast",
        className = "io.holdfast.jms.HoldfastTopic",
        properties = "name=news")
@JMSDestinationDefinition(
        name = Definitions.REQUESTS,
        interfaceName = "jakarta.jms.Queue",
        destinationName = "requests")
@Stateless
public class Definitions {
    static final String FACTORY = "java:app/jms/definedFactory";
    static final String UNTRANSACTED = "java:app/jms/definedUntransacted";
    static final String LOCKED_OUT = "java:app/jms/definedLockedOut";
    static final String NEWS = "java:app/jms/news";
    static final String REQUESTS = "java:app/jms/requests";
}
