package io.holdfast.internal.settings;

import java.util.Map;
import java.util.WeakHashMap;

/**
 * A DataSource that the application has handed over as an object.
 *
 * @param name stands where a JNDI name would, so that two DataSources in one JVM are two stores
 */
record GivenDataSource(Object source, String name) {
    private static final Map<Object, Integer> NUMBERS = new WeakHashMap<>();
    private static int last;

    /** Numbers the DataSources in their order of arrival, so that an MBean's name is the same after a restart. */
    static synchronized GivenDataSource of(Object source) {
        return new GivenDataSource(source, "(given %s)".formatted(NUMBERS.computeIfAbsent(source, unused -> ++last)));
    }
}
