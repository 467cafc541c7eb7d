package io.holdfast.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Borrows from a DataSource that the application has handed over. */
record GivenSource(DataSource dataSource) implements ConnectionSource {

    @Override
    public Connection connect() throws SQLException {
        return dataSource.getConnection();
    }

    @Override
    public boolean isPool() {
        return true;
    }
}
