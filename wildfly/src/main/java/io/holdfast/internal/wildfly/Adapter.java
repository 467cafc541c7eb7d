package io.holdfast.internal.wildfly;

import java.util.Map;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;
import org.jboss.as.naming.ImmediateManagedReference;
import org.jboss.as.naming.ManagedReferenceFactory;
import org.jboss.as.naming.ServiceBasedNamingStore;
import org.jboss.as.naming.deployment.ContextNames;
import org.jboss.as.naming.service.BinderService;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceController;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.ServiceTarget;

/** The installed resource adapter. Its connection factory makes whatever a Reference describes. */
final class Adapter {
    static final String FACTORY = "java:/holdfast/ConnectionFactory";

    private Adapter() {}

    static ServiceName service() {
        return ContextNames.bindInfoFor(FACTORY).getBinderServiceName();
    }

    /** Takes the details as pairs of name and value. */
    static Reference factory(String transactions, Map<String, String> details) {
        Reference factory =
                new Reference("jakarta.jms.ConnectionFactory", new StringRefAddr("transactions", transactions));
        details.forEach((name, value) -> factory.add(new StringRefAddr(name, value)));
        return factory;
    }

    /** Asks at each look-up, since the adapter may have been deployed anew. */
    static ManagedReferenceFactory source(Reference wanted) {
        return () -> new ImmediateManagedReference(make(wanted));
    }

    static String nodeName() {
        return (String) make(new Reference("node-name"));
    }

    /** Says whether applications can use the store. */
    static boolean isReady() {
        try {
            return (Boolean) make(new Reference("ready"));
        } catch (IllegalStateException notRunning) {
            return false;
        }
    }

    @SuppressWarnings("BanJNDI") // The name is fixed, and local.
    private static Object make(Reference wanted) {
        try {
            return InitialContext.<ObjectFactory>doLookup(FACTORY).getObjectInstance(wanted, null, null, null);
        } catch (NamingException e) {
            throw new IllegalStateException(
                    "The Holdfast resource adapter is not deployed: nothing is bound at " + FACTORY, e);
        } catch (Exception e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** The name is bound once the adapter is there, and whatever uses the name waits until then. */
    @SuppressWarnings("deprecation") // WildFly's own BinderService needs these calls.
    static void bind(ServiceTarget target, String jndiName, Reference wanted) {
        ContextNames.BindInfo place = ContextNames.bindInfoFor(jndiName);
        BinderService binder = new BinderService(place.getBindName());
        binder.getManagedObjectInjector().inject(source(wanted));
        ServiceBuilder<?> builder = target.addService(place.getBinderServiceName(), binder)
                .addDependency(
                        place.getParentContextServiceName(),
                        ServiceBasedNamingStore.class,
                        binder.getNamingStoreInjector())
                .setInitialMode(ServiceController.Mode.PASSIVE);
        builder.requires(service());
        builder.install();
    }
}
