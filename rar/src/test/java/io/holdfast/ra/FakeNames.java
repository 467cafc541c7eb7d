package io.holdfast.ra;

import java.lang.reflect.Proxy;
import java.util.Hashtable;
import java.util.Map;
import java.util.Optional;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.spi.InitialContextFactory;

/** A server's JNDI names. */
public final class FakeNames implements InitialContextFactory {
    private static volatile Map<String, Object> bound = Map.of();

    static void bind(Map<String, Object> names) {
        bound = names;
        System.setProperty(Context.INITIAL_CONTEXT_FACTORY, FakeNames.class.getName());
    }

    static void unbind() {
        System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
    }

    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) {
        return (Context) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Context.class},
                (proxy, method, arguments) ->
                        Optional.ofNullable(bound.get((String) arguments[0])).orElseThrow(NameNotFoundException::new));
    }
}
