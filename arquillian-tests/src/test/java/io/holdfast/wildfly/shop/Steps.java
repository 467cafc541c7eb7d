package io.holdfast.wildfly.shop;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** The shop's rows. With no key, work done twice shows twice. */
public final class Steps {
    private Steps() {}

    /** Writes through the DataSource that the server was started for. */
    static void write(String tag, int step) {
        write(System.getProperty("shop.dataSource"), tag, step);
    }

    @SuppressWarnings("BanJNDI") // The names are the test's own.
    static void write(String dataSource, String tag, int step) {
        try (Connection connection =
                        InitialContext.<DataSource>doLookup(dataSource).getConnection();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO steps (tag, step) VALUES (?, ?)")) {
            insert.setString(1, tag);
            insert.setInt(2, step);
            insert.executeUpdate();
        } catch (NamingException | SQLException e) {
            throw new IllegalStateException("Step " + step + " of " + tag + " was not written", e);
        }
    }
}
