package io.holdfast.internal.ra;

import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resources of the calling thread's transaction, which JTA does not show. Under a manager other than Narayana there seem to be none. */
final class EnlistedResources {
    private static final String TRANSACTION = "com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionImple";

    private record Narayana(Method current, Method resources) {}

    private static final ClassValue<Boolean> LOCAL = new ClassValue<>() {
        /** A commit-markable resource records its outcome in its own database, and so is atomic beside XA. */
        @Override
        protected Boolean computeValue(Class<?> type) {
            return is(type, "org.jboss.tm.LastResource") && !is(type, "org.jboss.tm.ConnectableResource");
        }
    };

    private final @Nullable Narayana narayana;

    EnlistedResources(ClassLoader ofManager) {
        this.narayana = find(ofManager);
    }

    private static @Nullable Narayana find(ClassLoader loader) {
        try {
            Class<?> transaction = Class.forName(TRANSACTION, false, loader);
            return new Narayana(transaction.getMethod("getTransaction"), transaction.getMethod("getResources"));
        } catch (ClassNotFoundException | NoSuchMethodException e) {
            System.getLogger("io.holdfast").log(Level.DEBUG, "This server does not show a transaction's resources", e);
            return null;
        }
    }

    private static boolean is(@Nullable Class<?> type, String name) {
        return type != null
                && (type.getName().equals(name)
                        || is(type.getSuperclass(), name)
                        || Stream.of(type.getInterfaces()).anyMatch(face -> is(face, name)));
    }

    int count() {
        return all().size();
    }

    /** Says whether one of the resources cannot prepare. */
    boolean includeLocal() {
        return all().stream().anyMatch(resource -> LOCAL.get(resource.getClass()));
    }

    private Set<?> all() {
        try {
            Object transaction = narayana == null ? null : narayana.current().invoke(null);
            return narayana != null
                            && transaction != null
                            && narayana.resources().invoke(transaction) instanceof Map<?, ?> resources
                    ? resources.keySet()
                    : Set.of();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The server's " + TRANSACTION + " cannot be used", e);
        }
    }
}
