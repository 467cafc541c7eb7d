package io.holdfast;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes what a program can see of a type, as docs/compatibility.md lists it. */
final class Signatures {
    private Signatures() {}

    static Stream<String> of(Class<?> type) {
        String name = type.getName().replace('$', '.');
        List<String> above = supertypes(type).map(Class::getSimpleName).toList();
        String kind = type.isInterface()
                ? "interface"
                : type.isEnum()
                        ? "enum"
                        : type.isRecord() ? "record" : Modifier.isFinal(type.getModifiers()) ? "final class" : "class";
        return Stream.concat(
                Stream.of(name + " " + kind + (above.isEmpty() ? "" : ": " + String.join(", ", above))),
                membersOf(type).map(member -> name + " # " + member));
    }

    /** Leaves out what the supertypes declare, since those are listed. */
    static Stream<String> membersOf(Class<?> type) {
        return Stream.of(
                        Stream.of(type.getConstructors()).map(constructor -> "new" + parameters(constructor)),
                        Stream.of(type.getFields())
                                .filter(field -> field.getDeclaringClass() == type)
                                .map(field -> field.getName()
                                        + (field.getType() == type ? "" : " " + brief(field.getGenericType()))),
                        Stream.of(type.getDeclaredMethods())
                                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                                .filter(method -> !isImplied(method))
                                .map(Signatures::of))
                .flatMap(members -> members)
                .distinct();
    }

    private static String of(Method method) {
        if (method.getName().startsWith("set")
                && List.of(method.getParameterTypes()).equals(List.of(String.class))) {
            return Character.toLowerCase(method.getName().charAt(3))
                    + method.getName().substring(4);
        }
        int modifiers = method.getModifiers();
        return (Modifier.isStatic(modifiers) ? "static " : Modifier.isAbstract(modifiers) ? "abstract " : "")
                + method.getName()
                + parameters(method)
                + (method.getReturnType() == void.class ? "" : " " + brief(method.getGenericReturnType()))
                + (method.getExceptionTypes().length == 0 ? "" : " throws " + brief(method.getGenericExceptionTypes()));
    }

    private static boolean isImplied(Method method) {
        Class<?> owner = method.getDeclaringClass();
        return (owner.isEnum() && method.getName().matches("values|valueOf"))
                || Stream.concat(Stream.of(Object.class), supertypes(owner))
                        .anyMatch(above -> has(above, method.getName(), method.getParameterTypes()));
    }

    /** An internal class is no promise. */
    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(above -> !above.getPackageName().startsWith("io.holdfast.internal."))
                .filter(above -> !Objects.equals(above.getPackageName(), "java.lang") || above.isInterface());
    }

    private static boolean has(Class<?> type, String name, Class<?>... parameters) {
        return Stream.of(type.getMethods())
                .anyMatch(method -> method.getName().equals(name)
                        && List.of(method.getParameterTypes()).equals(List.of(parameters)));
    }

    private static String parameters(Executable executable) {
        return "(" + brief(executable.getGenericParameterTypes()) + ")";
    }

    private static String brief(Type... types) {
        return Stream.of(types)
                .map(type -> type.getTypeName().replaceAll("(\\w+[.$])+", ""))
                .collect(Collectors.joining(", "));
    }
}
