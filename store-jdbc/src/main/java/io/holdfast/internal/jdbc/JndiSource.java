package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Borrows from a container's DataSource. It is looked up each time, since it may come late or be restarted. */
record JndiSource(String name) implements ConnectionSource {

    @Override
    public Connection connect() throws SQLException {
        Object found = lookUp();
        if (found instanceof DataSource dataSource) {
            return dataSource.getConnection();
        }
        throw StoreException.misconfigured("dataSourceJndiName %s names a %s. Give the name of a javax.sql.DataSource."
                .formatted(name, found.getClass().getName()));
    }

    @SuppressWarnings("BanJNDI") // The name is the administrator's own setting.
    private Object lookUp() {
        try {
            InitialContext context = new InitialContext();
            try {
                return context.lookup(name);
            } finally {
                context.close();
            }
        } catch (NamingException e) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "dataSourceJndiName %s is not bound. Define that DataSource, or correct the name.".formatted(name),
                    e);
        }
    }

    @Override
    public boolean isPool() {
        return true;
    }
}
