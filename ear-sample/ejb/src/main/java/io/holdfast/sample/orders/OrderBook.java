package io.holdfast.sample.orders;

import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.Stateless;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** The application's own rows. Each call joins its caller's transaction. */
@Stateless
@SuppressWarnings("NullAway.Init") // The container sets the fields.
public class OrderBook {
    /** A message delivered twice would show as {@code fulfilled} above {@code placed}, and in {@code duplicates}. */
    public record Counts(long placed, long fulfilled, long duplicates) {}

    public record Line(long number, String item, int quantity, int fulfilments) {}

    @Resource(lookup = Schema.DATA_SOURCE)
    private DataSource database;

    public long addOrder(Order order) {
        try (Connection connection = database.getConnection()) {
            return addOrder(connection, order);
        } catch (SQLException e) {
            throw new EJBException("Cannot write the order", e);
        }
    }

    static long addOrder(Connection connection, Order order) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO orders (item, quantity) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
            insert.setString(1, order.item());
            insert.setInt(2, order.quantity());
            insert.executeUpdate();
            try (ResultSet keys = insert.getGeneratedKeys()) {
                keys.next();
                return keys.getLong(1);
            }
        }
    }

    public void addFulfilment(long orderNumber, int quantity) {
        try (Connection connection = database.getConnection();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO fulfilments (order_number, quantity) VALUES (?, ?)")) {
            insert.setLong(1, orderNumber);
            insert.setInt(2, quantity);
            insert.executeUpdate();
        } catch (SQLException e) {
            throw new EJBException("Cannot fulfil order " + orderNumber, e);
        }
    }

    public Counts counts() {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("""
                        SELECT o.placed, f.fulfilled, f.fulfilled - f.different
                          FROM (SELECT COUNT(*) AS placed FROM orders) o,
                               (SELECT COUNT(*) AS fulfilled, COUNT(DISTINCT order_number) AS different
                                  FROM fulfilments) f""");
                ResultSet row = query.executeQuery()) {
            row.next();
            return new Counts(row.getLong(1), row.getLong(2), row.getLong(3));
        } catch (SQLException e) {
            throw new EJBException("Cannot count the orders", e);
        }
    }

    /** The last ten orders, newest first. */
    public List<Line> latest() {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("""
                        SELECT o.order_number, o.item, o.quantity,
                               (SELECT COUNT(*) FROM fulfilments f WHERE f.order_number = o.order_number)
                          FROM orders o
                         ORDER BY o.order_number DESC
                         FETCH FIRST 10 ROWS ONLY""");
                ResultSet rows = query.executeQuery()) {
            List<Line> lines = new ArrayList<>();
            while (rows.next()) {
                lines.add(new Line(rows.getLong(1), rows.getString(2), rows.getInt(3), rows.getInt(4)));
            }
            return lines;
        } catch (SQLException e) {
            throw new EJBException("Cannot list the orders", e);
        }
    }
}
