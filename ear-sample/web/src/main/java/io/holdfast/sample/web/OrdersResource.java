package io.holdfast.sample.web;

import io.holdfast.sample.orders.Deliveries;
import io.holdfast.sample.orders.OneCommitDesk;
import io.holdfast.sample.orders.OrderBook;
import io.holdfast.sample.orders.OrderDesk;
import io.holdfast.sample.orders.SeparateDatabasesException;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import javax.management.JMException;

/** Places orders and reports on them. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@RequestScoped
public class OrdersResource {
    public record Status(OrderBook.Counts counts, List<OrderBook.Line> latest, Node node) {}

    @Inject
    private OrderDesk desk;

    @Inject
    private OneCommitDesk oneCommitDesk;

    @Inject
    private OrderBook book;

    @Inject
    private Deliveries deliveries;

    @POST
    @Path("orders")
    @Consumes(MediaType.APPLICATION_JSON)
    public Response place(InputStream body) throws IOException {
        OrderRequest request = OrderRequest.read(body);
        try {
            return request.rollBack() ? rollBack(request) : commit(request);
        } catch (SeparateDatabasesException e) {
            return Failures.response(Response.Status.CONFLICT, String.valueOf(e.getMessage()));
        }
    }

    private Response rollBack(OrderRequest request) {
        if (request.oneCommit()) {
            oneCommitDesk.placeAndRollBack(request.order());
        } else {
            desk.placeAndRollBack(request.order());
        }
        return Response.ok(Map.of("outcome", "rolled back")).build();
    }

    private Response commit(OrderRequest request) {
        long number = request.oneCommit() ? oneCommitDesk.place(request.order()) : desk.place(request.order());
        return Response.status(Response.Status.CREATED)
                .entity(Map.of("outcome", "committed", "number", number))
                .build();
    }

    @GET
    @Path("status")
    public Status status() throws JMException {
        return new Status(book.counts(), book.latest(), node());
    }

    /** Reads no row, so it answers even while the counts wait for a transaction in doubt. */
    @GET
    @Path("node")
    public Node node() throws JMException {
        return Node.local(deliveries.count());
    }
}
