package io.holdfast.wildfly.dropin;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.MessageListener;
import org.jboss.ejb3.annotation.ResourceAdapter;

/** Listens to a queue that another deployment's file declares, by a relative JNDI name. */
@ResourceAdapter("activemq-ra.rar")
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "queue/beside"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue")
        })
public class OnFileBeside extends Recorder implements MessageListener {}
