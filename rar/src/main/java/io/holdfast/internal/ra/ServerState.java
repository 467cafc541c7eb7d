package io.holdfast.internal.ra;

import jakarta.resource.spi.ConnectionManager;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** What WildFly shows of itself. */
public final class ServerState {
    static final String MBEAN = "jboss.root:type=state";

    private static final String DEFINITION_STARTER =
            "org.jboss.as.connector.services.resourceadapters.ResourceAdapterActivatorService";

    private ServerState() {}

    /**
     * WildFly starts one more adapter, with no settings, for each resource that an application defines, and at a boot
     * may do so before it starts the installed one. Only the caller tells the two apart.
     */
    public static boolean isStartingADefinedResource() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(DEFINITION_STARTER)));
    }

    /** The Connectors API does not tell an adapter that a factory is at {@code NoTransaction} level. */
    public static boolean neverEnlists(ConnectionManager manager) {
        return manager.getClass().getSimpleName().startsWith("NoTxConnectionManager");
    }

    /** True during a reload too, and never in another server. */
    public static boolean isBooting() {
        try {
            Object state =
                    ManagementFactory.getPlatformMBeanServer().getAttribute(new ObjectName(MBEAN), "ProcessState");
            return "starting".equalsIgnoreCase(String.valueOf(state));
        } catch (JMException notWildFly) {
            return false;
        }
    }

    /** Says whether the path ends with an .ear and one of that archive's modules. */
    static boolean hasSubdeploymentAt(String path) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try {
            for (ObjectName module : server.queryNames(new ObjectName("jboss.as:deployment=*,subdeployment=*"), null)) {
                Object ear = server.getAttribute(
                        new ObjectName("jboss.as:deployment=" + module.getKeyProperty("deployment")), "runtimeName");
                if (path.endsWith("/" + ear + "/" + module.getKeyProperty("subdeployment"))) {
                    return true;
                }
            }
        } catch (JMException e) {
            System.getLogger("io.holdfast")
                    .log(System.Logger.Level.DEBUG, "The server does not list its deployments", e);
        }
        return false;
    }
}
