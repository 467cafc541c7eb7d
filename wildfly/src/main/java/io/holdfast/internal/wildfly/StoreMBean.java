package io.holdfast.internal.wildfly;

import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.jboss.dmr.ModelNode;
import org.jspecify.annotations.Nullable;

/** The MBean of one of the adapter's stores. Each call throws {@link IllegalStateException} if the store cannot answer. */
record StoreMBean(ObjectName name) {

    static List<StoreMBean> all() {
        try {
            ObjectName pattern = new ObjectName("io.holdfast:type=Store,*");
            String node = Adapter.nodeName();
            return server().queryNames(pattern, null).stream()
                    .filter(name -> node.equals(unquoted(name.getKeyProperty("name"))))
                    .sorted()
                    .map(StoreMBean::new)
                    .toList();
        } catch (JMException e) {
            throw failure(e);
        }
    }

    private static String unquoted(String value) {
        return value.startsWith("\"") ? ObjectName.unquote(value) : value;
    }

    private static MBeanServer server() {
        return ManagementFactory.getPlatformMBeanServer();
    }

    Object read(String attribute) {
        try {
            return server().getAttribute(name, attribute);
        } catch (JMException | JMRuntimeException e) {
            throw failure(e);
        }
    }

    /** Returns a record as an object, and a list as a list. */
    ModelNode call(String operation, Object... arguments) {
        String[] types = Stream.of(arguments)
                .map(argument -> MethodType.methodType(argument.getClass())
                        .unwrap()
                        .returnType()
                        .getName())
                .toArray(String[]::new);
        try {
            return modelOf(server().invoke(name, operation, arguments, types));
        } catch (JMException | JMRuntimeException e) {
            throw failure(e);
        }
    }

    private static ModelNode modelOf(@Nullable Object value) {
        ModelNode model = new ModelNode();
        if (value instanceof CompositeData record) {
            record.getCompositeType().keySet().forEach(key -> model.get(key).set(modelOf(record.get(key))));
        } else if (value instanceof TabularData map) {
            model.setEmptyObject();
            map.values().stream()
                    .map(StoreMBean::modelOf)
                    .forEach(row -> model.get(row.get("key").asString()).set(row.get("value")));
        } else if (value instanceof Object[] list) {
            model.set(Stream.of(list).map(StoreMBean::modelOf).toList());
        } else if (value instanceof Number number) {
            model.set(number.longValue());
        } else if (value instanceof Boolean flag) {
            model.set(flag);
        } else if (value != null) {
            model.set(value.toString());
        }
        return model;
    }

    private static IllegalStateException failure(Exception e) {
        return new IllegalStateException(
                Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
}
