package io.holdfast.internal.ra;

import java.security.CodeSource;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Tells an application's own code from the server's and from the libraries that the application bundles. The own code is
 * in {@code WEB-INF/classes} and in the application's EJB jars.
 */
final class OwnClasses {
    private static final String DEPLOYMENT = "deployment.";
    private static final String EAR = ".ear.";

    private static final Set<ClassLoader> SUBDEPLOYMENTS =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private OwnClasses() {}

    /** The application is the one whose class loader the calling thread has. */
    static boolean include(Class<?> type) {
        ClassLoader reader = Thread.currentThread().getContextClassLoader();
        ClassLoader owner = type.getClassLoader();
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (reader == null || owner == null || source == null || source.getLocation() == null) {
            return false;
        }
        String place = source.getLocation().getPath().replaceAll("/$", "");
        // WildFly names the loader of a module after its archives, as in deployment.shop.ear.beans.jar.
        String module = Objects.toString(owner.getName(), "");
        if (owner != reader && !areInOneEar(module, Objects.toString(reader.getName(), ""))) {
            return false;
        }
        boolean isModuleRoot = module.startsWith(DEPLOYMENT)
                && module.endsWith(".jar")
                && place.replace('/', '.').endsWith("." + module.substring(DEPLOYMENT.length()));
        return place.endsWith("/WEB-INF/classes")
                || (isModuleRoot && (owner == reader || isSubdeployment(owner, place)));
    }

    /** A library that a manifest's Class-Path names gets a loader just as a module does. Only the server's model tells them apart. */
    private static boolean isSubdeployment(ClassLoader owner, String place) {
        if (!SUBDEPLOYMENTS.contains(owner) && ServerState.hasSubdeploymentAt(place)) {
            SUBDEPLOYMENTS.add(owner);
        }
        return SUBDEPLOYMENTS.contains(owner);
    }

    private static boolean areInOneEar(String module, String other) {
        int ear = module.indexOf(EAR);
        return ear > 0 && (other + ".").startsWith(module.substring(0, ear + EAR.length()));
    }
}
