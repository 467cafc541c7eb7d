package io.holdfast.wildfly;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jboss.dmr.ModelNode;

/** The sample application, as its REST endpoint shows it. */
record Sample(URI page) {
    private static final List<String> ITEMS =
            List.of("Anchor", "Bollard", "Cleat", "Fender", "Mooring line", "Shackle");

    record Counts(long placed, long fulfilled, long duplicates) {}

    static Sample on(Installation installation) {
        return new Sample(installation.url("/orders/"));
    }

    void place(String item, int quantity, boolean rollBack) throws IOException, InterruptedException {
        ModelNode order = new ModelNode();
        order.get("item").set(item);
        order.get("quantity").set(quantity);
        order.get("rollBack").set(rollBack);
        post(order.toJSONString(true)).bodyOfSuccess();
    }

    /** Places one of a series of orders that differ a little. */
    void placeNumber(int number) throws IOException, InterruptedException {
        place(ITEMS.get(number % ITEMS.size()), 1 + number % 5, false);
    }

    Http.Reply post(String json) throws IOException, InterruptedException {
        return Http.post(page.resolve("api/orders"), json);
    }

    ModelNode status() throws IOException, InterruptedException {
        return ModelNode.fromJSONString(Http.get(page.resolve("api/status")).bodyOfSuccess());
    }

    Counts counts() throws IOException, InterruptedException {
        ModelNode counts = status().get("counts");
        return new Counts(
                counts.get("placed").asLong(),
                counts.get("fulfilled").asLong(),
                counts.get("duplicates").asLong());
    }

    /** False too while the application does not answer. */
    boolean hasRole(String role) throws InterruptedException {
        try {
            return node().get("role").asString().equals(role);
        } catch (IOException notUp) {
            return false;
        }
    }

    /** Returns how many orders this server's bean has handled since the server started. */
    long handled() throws IOException, InterruptedException {
        return node().get("handled").asLong();
    }

    private ModelNode node() throws IOException, InterruptedException {
        return ModelNode.fromJSONString(Http.get(page.resolve("api/node")).bodyOfSuccess());
    }
}
