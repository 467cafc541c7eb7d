package io.holdfast.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.UnaryOperator;

/** Wraps connections, so that a test can step in before each statement and commit. */
interface StatementWatcher extends UnaryOperator<Connection> {
    /** What this throws, the caller gets in place of the statement's result. */
    void before(String sql) throws SQLException;

    @Override
    default Connection apply(Connection real) {
        return wrap(Connection.class, real, "COMMIT");
    }

    private <T> T wrap(Class<T> type, Object real, String prepared) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            String sql = arguments != null && arguments[0] instanceof String text ? text : prepared;
            if (method.getName().matches("execute.*|commit")) {
                before(sql);
            }
            try {
                Object result = method.invoke(real, arguments);
                return result instanceof Statement ? wrap(method.getReturnType(), result, sql) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
