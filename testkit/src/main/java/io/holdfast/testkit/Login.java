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

    Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, user, password);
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
