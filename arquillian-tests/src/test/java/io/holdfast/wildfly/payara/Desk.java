package io.holdfast.wildfly.payara;

import jakarta.annotation.Resource;
import jakarta.annotation.sql.DataSourceDefinition;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Writes a row and sends a message, in one XA transaction. */
@ConnectionFactoryDefinition(
        name = "java:global/holdfast/ConnectionFactory",
        interfaceName = "jakarta.jms.ConnectionFactory",
        resourceAdapter = "holdfast",
        transactionSupport = TransactionSupportLevel.XATransaction)
@DataSourceDefinition(
        name = "java:global/OrdersDS",
        className = "org.postgresql.xa.PGXADataSource",
        url = "${orders.url}",
        user = "holdfast",
        password = "${orders.password}")
@Stateless
@Path("/")
public class Desk {
    @Resource(lookup = "java:global/holdfast/ConnectionFactory")
    private ConnectionFactory factory;

    @Resource(lookup = "java:global/OrdersDS")
    private DataSource database;

    @Resource
    private SessionContext session;

    @POST
    @Path("{destination}/{text}")
    public void place(@PathParam("destination") String name, @PathParam("text") String text) throws SQLException {
        note("sent", text);
        try (JMSContext context = factory.createContext()) {
            context.createProducer()
                    .send(name.equals("news") ? context.createTopic(name) : context.createQueue(name), text);
        }
        if (text.equals("rolled-back")) {
            session.setRollbackOnly();
        }
    }

    public void note(String event, String text) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO events VALUES (?, ?)")) {
            insert.setString(1, event);
            insert.setString(2, text);
            insert.executeUpdate();
        }
    }
}
