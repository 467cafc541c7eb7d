package io.holdfast.jms;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A real store behind {@code gated:GROUP:URL}, which a test can put out of one node's reach. */
public final class GatedStore implements StoreProvider {
    private static final Map<String, Gate> BY_GROUP = new ConcurrentHashMap<>();
    private static final Set<String> PARTS = Set.of("leaseRow", "inbox", "nodeList", "register");
    private static final Set<String> LOCAL = Set.of("close", "servesStandbys", "diskUse", "upkeep");

    static final class Gate {
        private final String group = UUID.randomUUID().toString();

        /** Each is a node's name, a slash and a store's name. */
        final Set<String> closed = ConcurrentHashMap.newKeySet();

        volatile Consumer<Change> beforeWrite = change -> {};
        volatile Runnable beforePost = () -> {};
        volatile Consumer<List<?>> beforeOffer = facts -> {};

        Gate() {
            BY_GROUP.put(group, this);
        }

        String url(String real) {
            return "gated:" + group + ":" + real;
        }
    }

    @Override
    public boolean accepts(Settings settings) {
        return settings.find(Setting.STORE_URL).orElse("").startsWith("gated:");
    }

    @Override
    public Store create(Settings settings) {
        String[] url = settings.text(Setting.STORE_URL).split(":", 3);
        Store real = StoreProvider.storeFor(settings.with(Setting.STORE_URL, url[2]));
        String way = settings.find(Setting.NODE_NAME).orElse("") + "/" + settings.storeName();
        return (Store) behind(BY_GROUP.get(url[1]), way, Store.class, real);
    }

    private static Object behind(Gate gate, String way, Class<?> type, Object real) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            String name = method.getName();
            if (name.equals("write")) {
                gate.beforeWrite.accept(((Batch) arguments[1]).change());
            }
            if (name.equals("post")) {
                gate.beforePost.run();
            }
            if (name.equals("offer")) {
                gate.beforeOffer.accept((List<?>) arguments[0]);
            }
            if (gate.closed.contains(way) && !PARTS.contains(name) && !LOCAL.contains(name)) {
                throw new StoreException(StoreException.Kind.UNAVAILABLE, "The gate is closed");
            }
            try {
                Object result = method.invoke(real, arguments);
                return PARTS.contains(name) ? behind(gate, way, method.getReturnType(), result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
