package io.holdfast.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The administrator of a cluster, who is the same on every member. */
record Login(String user, String password) {
    static Login random() {
        return new Login("holdfast", UUID.randomUUID().toString());
    }

    Map<String, String> store(String url) {
        return Map.of("storeUrl", url, "storeUser", user, "storePassword", password);
    }

    /** With a time-out, since a cluster that has stopped writing keeps a statement waiting for ever. */
    Connection connect(String url) throws SQLException {
        Connection connection = DriverManager.getConnection(url, user, password);
        connection.setNetworkTimeout(Runnable::run, (int) ServerFolder.TIMEOUT.toMillis());
        return connection;
    }

    /** Returns the last column of each row, if the statement has any. */
    List<String> run(String url, String sql) throws SQLException {
        try (Connection connection = connect(url);
                Statement statement = connection.createStatement()) {
            List<String> values = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet rows = statement.getResultSet();
                while (rows.next()) {
                    values.add(rows.getString(rows.getMetaData().getColumnCount()));
                }
            }
            return values;
        }
    }
}
