package io.holdfast.ra;

import java.lang.management.ManagementFactory;
import javax.management.AttributeChangeNotification;
import javax.management.JMException;
import javax.management.NotificationBroadcasterSupport;
import javax.management.ObjectName;
import javax.management.StandardEmitterMBean;

/** The MBean through which WildFly announces its stop. */
final class FakeServerState implements AutoCloseable {
    public interface NoAttributes {}

    private final ObjectName name = new ObjectName("jboss.root:type=state");
    private final NotificationBroadcasterSupport broadcaster = new NotificationBroadcasterSupport();

    FakeServerState() throws JMException {
        ManagementFactory.getPlatformMBeanServer()
                .registerMBean(new StandardEmitterMBean(new NoAttributes() {}, NoAttributes.class, broadcaster), name);
    }

    /** Returns when the listeners have. */
    void announceStop() {
        broadcaster.sendNotification(new AttributeChangeNotification(
                name, 1, 0, "", "RuntimeConfigurationState", "java.lang.String", "ok", "stopping"));
    }

    @Override
    public void close() throws JMException {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    }
}
