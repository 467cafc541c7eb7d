package io.holdfast.sample.orders;

import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.MessageStore;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.jms.JMSRuntimeException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;

/** Takes orders with no XA: the row and the message go through one connection, and so are one commit. */
@Stateless
@SuppressWarnings("NullAway.Init") // The container sets the fields.
public class OneCommitDesk {
    @Resource(lookup = Schema.DATA_SOURCE)
    private DataSource database;

    @Resource(lookup = "java:/holdfast/MessageStore")
    private MessageStore messages;

    @Resource
    private SessionContext session;

    /** Returns the order's number. */
    public long place(Order order) {
        try (Connection connection = database.getConnection()) {
            long number = OrderBook.addOrder(connection, order);
            messages.sendWithin(
                    connection,
                    new HoldfastQueue(OrderDesk.QUEUE),
                    Map.of("number", number, "quantity", order.quantity()));
            return number;
        } catch (SQLException e) {
            throw new EJBException("Cannot write the order", e);
        } catch (JMSRuntimeException e) {
            throw "REJECTED".equals(e.getErrorCode()) ? new SeparateDatabasesException(e) : e;
        }
    }

    /** Does all that {@link #place} does, then rolls it back. */
    public void placeAndRollBack(Order order) {
        place(order);
        session.setRollbackOnly();
    }
}
