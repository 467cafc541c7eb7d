package io.holdfast.internal.node;

import io.holdfast.internal.broker.Broker;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Shows one node, on one of its stores, in the platform's MBean server. */
final class NodeBean implements NodeMXBean {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Broker broker;
    private @Nullable ObjectName registered;

    NodeBean(Broker broker) {
        this.broker = broker;
    }

    void register() {
        String store = broker.storeName().isEmpty()
                ? broker.settings().storeDigest()
                : broker.settings().storeDigest() + ",storeName=" + broker.storeName();
        try {
            ObjectName name = new ObjectName(
                    "io.holdfast:type=Node,name=" + ObjectName.quote(broker.nodeName()) + ",store=" + store);
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
            registered = name;
        } catch (JMException | RuntimeException e) {
            LOG.log(Level.WARNING, "Holdfast node '%s' runs without an MBean: %s".formatted(broker.nodeName(), e));
        }
    }

    void unregister() {
        try {
            if (registered != null) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(registered);
            }
        } catch (JMException | RuntimeException e) {
            LOG.log(Level.DEBUG, "The node's MBean had gone already", e);
        }
    }

    @Override
    public String getNodeName() {
        return broker.nodeName();
    }

    @Override
    public String getRole() {
        return broker.status().role().name();
    }

    @Override
    public String getMaster() {
        return broker.status().master();
    }

    @Override
    public long getEpoch() {
        return broker.status().epoch();
    }

    @Override
    public String getStore() {
        return broker.settings().describeStore();
    }
}
