package io.holdfast.internal.ra;

import io.holdfast.internal.client.MetaData;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.xa.HoldfastXAResource;
import java.lang.System.Logger.Level;
import java.lang.reflect.Constructor;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * Puts every XAResource, outbound or inflow, in IronJacamar's own wrapper under one name. Narayana then knows the
 * resource by that name, so it can clear the log of a branch whose commit it never heard of. The wrapper is loaded from
 * the server, so the adapter needs no private module. A dynamic proxy would not do: it is Serializable, so Narayana
 * would try to write it into its log.
 */
final class XaResourceWrapping {
    private static final String WRAPPER = "org.jboss.jca.core.tx.jbossts.XAResourceWrapperImpl";

    private final NodeHandle handle;
    private final String name;
    private final @Nullable Constructor<? extends XAResource> wrapper;

    /** The name must differ between stores: Narayana drops a log once a resource of that name has answered. */
    XaResourceWrapping(NodeHandle handle, ClassLoader serverLoader, String name) {
        this.handle = handle;
        this.name = name;
        this.wrapper = findWrapper(serverLoader);
    }

    private static @Nullable Constructor<? extends XAResource> findWrapper(ClassLoader serverLoader) {
        try {
            return Class.forName(WRAPPER, false, serverLoader)
                    .asSubclass(XAResource.class)
                    .getConstructor(
                            XAResource.class, boolean.class, Boolean.class, String.class, String.class, String.class);
        } catch (ClassNotFoundException | NoSuchMethodException e) {
            System.getLogger("io.holdfast").log(Level.DEBUG, "This server gets unwrapped XAResources", e);
            return null;
        }
    }

    HoldfastXAResource newXaResource() {
        return wrapper == null
                ? handle.resourceManager().newXaResource()
                : new UnwrappingResource(handle, wrapper.getDeclaringClass());
    }

    /** Takes a resource that {@link #newXaResource} has made. */
    XAResource wrap(HoldfastXAResource xaResource) {
        if (wrapper == null) {
            return xaResource;
        }

        try {
            // Xids are not padded, and isSameRM is not overridden.
            return wrapper.newInstance(xaResource, false, null, "Holdfast", MetaData.VERSION, name);
        } catch (ReflectiveOperationException e) {
            throw unusable(e);
        }
    }

    /** Recognises another of its kind under any number of the server's wrappers. IronJacamar adds a second wrapper when
     * statistics are on, and takes only one off before calling {@link #isSameRM}. */
    private static final class UnwrappingResource extends HoldfastXAResource {
        private final Class<?> wrapperType;

        UnwrappingResource(NodeHandle handle, Class<?> wrapperType) {
            super(handle.resourceManager(), handle.node());
            this.wrapperType = wrapperType;
        }

        @Override
        public boolean isSameRM(@Nullable XAResource other) {
            try {
                return wrapperType.isInstance(other)
                        ? isSameRM((XAResource)
                                wrapperType.getMethod("getResource").invoke(other))
                        : other instanceof UnwrappingResource && super.isSameRM(other);
            } catch (ReflectiveOperationException e) {
                throw unusable(e);
            }
        }
    }

    private static IllegalStateException unusable(ReflectiveOperationException cause) {
        return new IllegalStateException("The server's " + WRAPPER + " cannot be used", cause);
    }
}
