package io.holdfast.wildfly.dropin;

import jakarta.ejb.Stateless;
import jakarta.jms.JMSConnectionFactoryDefinition;

/** Defines factories with the standard attributes alone. */
@JMSConnectionFactoryDefinition(name = "java:app/jms/factory")
@JMSConnectionFactoryDefinition(name = "java:module/jms/untransacted", transactional = false, clientId = "shop")
@Stateless
public class Factories {}
