package io.holdfast.internal.wildfly;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what the server has parsed, and keeps in fields with no getter. A second parser could disagree with the server's. */
record Fields(Object owner) {

    static Object constant(String className, String name) {
        try {
            return requireNonNull(field(Class.forName(className), name).get(null));
        } catch (ReflectiveOperationException e) {
            throw unknownServer(e);
        }
    }

    Object get(String name) {
        return requireNonNull(find(name));
    }

    /** Returns an empty text for null. */
    String text(String name) {
        return Objects.toString(find(name), "");
    }

    private @Nullable Object find(String name) {
        try {
            return field(owner.getClass(), name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw unknownServer(e);
        }
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Stream.of(each.getDeclaredFields()))
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new NoSuchFieldException(type.getName() + "." + name));
        field.setAccessible(true);
        return field;
    }

    static IllegalStateException unknownServer(ReflectiveOperationException e) {
        return new IllegalStateException("Holdfast's extension does not know this version of WildFly: " + e, e);
    }
}
