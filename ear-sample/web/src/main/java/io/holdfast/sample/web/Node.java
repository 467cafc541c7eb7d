package io.holdfast.sample.web;

import io.holdfast.sample.orders.Deliveries;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** What this server's Holdfast node says of itself over JMX. {@code master} is empty while there is none. {@code handled} is from {@link Deliveries}. */
public record Node(String name, String role, String master, long handled) {
    static Node local(long handled) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Optional<ObjectName> node = server.queryNames(new ObjectName("io.holdfast:type=Node,*"), null).stream()
                .findFirst();
        if (node.isEmpty()) {
            return new Node("", "STOPPED", "", handled);
        }
        return new Node(
                (String) server.getAttribute(node.get(), "NodeName"),
                (String) server.getAttribute(node.get(), "Role"),
                (String) server.getAttribute(node.get(), "Master"),
                handled);
    }
}
