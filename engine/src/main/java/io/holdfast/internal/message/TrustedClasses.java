package io.holdfast.internal.message;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The classes that an ObjectMessage may bring to life: the JDK's values and collections, trustedPackages, and the application's own. */
final class TrustedClasses {
    private static final Set<String> JDK_PACKAGES = Set.of("java.math", "java.time", "java.time.chrono");

    // Each stands for its nested classes too. Whole packages would let in URL, which looks up hosts, and worse.
    private static final Set<String> JDK_CLASSES = Set.of(
            "java.lang.Boolean",
            "java.lang.Byte",
            "java.lang.Character",
            "java.lang.Double",
            "java.lang.Enum",
            "java.lang.Float",
            "java.lang.Integer",
            "java.lang.Long",
            "java.lang.Number",
            "java.lang.Object",
            "java.lang.Short",
            "java.lang.String",
            "java.lang.StringBuffer",
            "java.lang.StringBuilder",
            "java.net.URI",
            "java.sql.Date",
            "java.sql.Time",
            "java.sql.Timestamp",
            "java.util.AbstractMap",
            "java.util.ArrayDeque",
            "java.util.ArrayList",
            "java.util.Arrays",
            "java.util.BitSet",
            "java.util.Calendar",
            "java.util.CollSer",
            "java.util.Collections",
            "java.util.Currency",
            "java.util.Date",
            "java.util.EnumMap",
            "java.util.EnumSet",
            "java.util.GregorianCalendar",
            "java.util.HashMap",
            "java.util.HashSet",
            "java.util.Hashtable",
            "java.util.ImmutableCollections",
            "java.util.JumboEnumSet",
            "java.util.LinkedHashMap",
            "java.util.LinkedHashSet",
            "java.util.LinkedList",
            "java.util.Locale",
            "java.util.PriorityQueue",
            "java.util.Properties",
            "java.util.RegularEnumSet",
            "java.util.SimpleTimeZone",
            "java.util.Stack",
            "java.util.TimeZone",
            "java.util.TreeMap",
            "java.util.TreeSet",
            "java.util.UUID",
            "java.util.Vector",
            "java.util.concurrent.ConcurrentHashMap",
            "java.util.concurrent.ConcurrentLinkedDeque",
            "java.util.concurrent.ConcurrentLinkedQueue",
            "java.util.concurrent.ConcurrentSkipListMap",
            "java.util.concurrent.ConcurrentSkipListSet",
            "java.util.concurrent.CopyOnWriteArrayList",
            "java.util.concurrent.CopyOnWriteArraySet",
            "java.util.concurrent.atomic.AtomicBoolean",
            "java.util.concurrent.atomic.AtomicInteger",
            "java.util.concurrent.atomic.AtomicLong",
            // Parts of the serial forms of ConcurrentHashMap and Calendar.
            "java.util.concurrent.locks.AbstractOwnableSynchronizer",
            "java.util.concurrent.locks.AbstractQueuedSynchronizer",
            "java.util.concurrent.locks.ReentrantLock",
            "sun.util.calendar.ZoneInfo");

    private final boolean all;
    private final Predicate<Class<?>> own;
    private final List<String> prefixes;
    private final List<String> trustedPackages;

    TrustedClasses(List<String> trustedPackages, Predicate<Class<?>> own) {
        this.own = own;
        this.trustedPackages = trustedPackages;
        all = trustedPackages.stream().map(String::strip).anyMatch("*"::equals);
        prefixes = trustedPackages.stream()
                .map(String::strip)
                .map(TrustedClasses::prefixOf)
                .toList();
    }

    TrustedClasses with(Predicate<Class<?>> ownClasses) {
        return new TrustedClasses(trustedPackages, ownClasses);
    }

    boolean allows(Class<?> type) {
        if (type.isArray()) {
            // An array of an interface runs no code, and each element is checked in its turn.
            Class<?> element = type.getComponentType();
            return element.isInterface() || allows(element);
        }
        return all
                || type.isPrimitive()
                || isJdkValue(type)
                || prefixes.stream().anyMatch(type.getName()::startsWith)
                || own.test(type);
    }

    private static boolean isJdkValue(Class<?> type) {
        String name = type.getName();
        int nested = name.indexOf('$');
        return JDK_CLASSES.contains(nested < 0 ? name : name.substring(0, nested))
                || JDK_PACKAGES.contains(type.getPackageName())
                || (name.startsWith("java.") && Enum.class.isAssignableFrom(type));
    }

    private static String prefixOf(String packageName) {
        return packageName.endsWith(".*") ? packageName.substring(0, packageName.length() - 1) : packageName + ".";
    }
}
