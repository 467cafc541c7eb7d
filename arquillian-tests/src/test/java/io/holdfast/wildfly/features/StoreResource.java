package io.holdfast.wildfly.features;

import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.MessageStore;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Uses the MessageStore, each request in a container-managed transaction. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@Stateless
public class StoreResource {
    @Resource(lookup = "java:/holdfast/MessageStore")
    private MessageStore store;

    @Resource
    private SessionContext session;

    @POST
    @Path("add")
    public List<String> add(
            @QueryParam("queue") String queue, @QueryParam("text") String text, @QueryParam("undo") boolean undo) {
        return end(undo, store.add(new HoldfastQueue(queue), text));
    }

    @POST
    @Path("find")
    public List<String> find(@QueryParam("id") String id) {
        return texts(store.find(id).stream().toList());
    }

    @POST
    @Path("update")
    public List<String> update(
            @QueryParam("id") String id, @QueryParam("text") String text, @QueryParam("undo") boolean undo) {
        return end(undo, store.update(id, text));
    }

    @POST
    @Path("delete")
    public List<String> delete(@QueryParam("id") String id, @QueryParam("undo") boolean undo) {
        return end(undo, store.delete(id));
    }

    @POST
    @Path("browse")
    public List<String> browse(@QueryParam("queue") String queue) {
        return texts(store.browse(new HoldfastQueue(queue), null, null, 10).messages());
    }

    /** Writes a row and sends, through a DataSource that has no XA. */
    @POST
    @Path("send-within")
    public List<String> sendWithin(
            @QueryParam("queue") String queue, @QueryParam("text") String text, @QueryParam("undo") boolean undo)
            throws NamingException, SQLException {
        try (Connection connection = storeDatabase().getConnection();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO ledger VALUES (?, 'sent')")) {
            insert.setString(1, text);
            insert.executeUpdate();
            return end(undo, store.sendWithin(connection, new HoldfastQueue(queue), text));
        }
    }

    @SuppressWarnings("BanJNDI") // Not injected, since only some of the servers have it.
    private static DataSource storeDatabase() throws NamingException {
        return InitialContext.doLookup("java:/StoreDS");
    }

    private List<String> end(boolean undo, Object answer) {
        if (undo) {
            session.setRollbackOnly();
        }
        return List.of(answer.toString());
    }

    private static List<String> texts(List<Message> messages) {
        try {
            List<String> texts = new ArrayList<>();
            for (Message message : messages) {
                texts.add(message.getBody(String.class));
            }
            return texts;
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
