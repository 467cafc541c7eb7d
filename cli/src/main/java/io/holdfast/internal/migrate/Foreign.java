package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Refusal;
import jakarta.jms.XAConnectionFactory;
import java.lang.reflect.Field;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls into the client that {@code --driver} has brought, which this program is not compiled against. */
final class Foreign {
    private Foreign() {}

    static Class<?> load(String name) {
        try {
            return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw Refusal.wrong(
                    "The broker's client is missing or incomplete: %s. Give its jars, in their Jakarta form, with --driver."
                            .formatted(e));
        }
    }

    static Object create(String factoryClass, String url) {
        Class<?> type = load(factoryClass);
        if (!XAConnectionFactory.class.isAssignableFrom(type)) {
            throw Refusal.wrong("This client is for javax.jms. Give the Jakarta one, which reaches older brokers too.");
        }
        try {
            return type.getConstructor(String.class).newInstance(url);
        } catch (ReflectiveOperationException e) {
            throw Refusal.wrong("The client refuses the URL: " + requireNonNullElse(e.getCause(), e));
        }
    }

    /** The target is an object, or the class of a static method. */
    static @Nullable Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof Class<?> given ? given : target.getClass();
        try {
            return Stream.of(type.getMethods())
                    .filter(method -> method.getName().equals(name) && method.getParameterCount() == arguments.length)
                    .findFirst()
                    .orElseThrow(() -> new NoSuchMethodException(name))
                    .invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw unknown(type, e);
        }
    }

    static Object get(Object target, String name, Object... arguments) {
        return requireNonNull(call(target, name, arguments));
    }

    static @Nullable Object field(Object target, String name) {
        try {
            Field field = target.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(target);
        } catch (ReflectiveOperationException e) {
            throw unknown(target.getClass(), e);
        }
    }

    private static IllegalStateException unknown(Class<?> type, ReflectiveOperationException failure) {
        return new IllegalStateException(
                "This version of %s cannot be used: %s"
                        .formatted(type.getName(), requireNonNullElse(failure.getCause(), failure)),
                failure);
    }
}
