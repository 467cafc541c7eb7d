package io.holdfast.wildfly;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.probe.Ending;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jboss.dmr.ModelNode;

/** The test's end of {@link io.holdfast.wildfly.probe.ProbeResource}. */
record Probe(URI base) {
    static Probe on(Installation installation) {
        return new Probe(installation.url("/probe/"));
    }

    void createLedger() throws Exception {
        call("create-ledger");
    }

    List<String> rows(String tag) throws Exception {
        return call("rows?tag=" + tag);
    }

    void send(String queue, String tag) throws Exception {
        call("send?queue=" + queue + "&tag=" + tag);
    }

    void publish(String topic, String tag) throws Exception {
        call("publish?topic=" + topic + "&tag=" + tag);
    }

    void sendMany(String queue, int count) throws Exception {
        call("send-many?queue=" + queue + "&count=" + count);
    }

    void writeAndSend(String queue, String tag, Ending ending) throws Exception {
        call("write-and-send?queue=" + queue + "&tag=" + tag + "&ending=" + ending);
    }

    /** Puts the tag on the queue TAG-in, and starts a transaction that writes a row and moves it to TAG-out. */
    void startRelay(String tag, Ending ending) throws Exception {
        send(tag + "-in", tag);
        call("start-relay?tag=" + tag + "&ending=" + ending);
    }

    void sendInTurn(String queue, Ending... endings) throws Exception {
        call("send-in-turn?queue=" + queue
                + Arrays.stream(endings).map(ending -> "&ending=" + ending).collect(joining()));
    }

    List<String> sendLate(String queue) throws Exception {
        return call("send-late?queue=" + queue);
    }

    List<String> lendContext(String queue) throws Exception {
        return call("lend-context?queue=" + queue);
    }

    void lendToNewTransaction(String queue) throws Exception {
        call("lend-to-new-transaction?queue=" + queue);
    }

    /** Empties the queue and returns the bodies, in order. */
    List<String> drain(String queue) throws Exception {
        return call("drain?queue=" + queue);
    }

    List<String> move(String queue, String target) throws Exception {
        return call("move?queue=" + queue + "&target=" + target);
    }

    List<String> nodes(String attribute) throws Exception {
        return call("nodes?attribute=" + attribute);
    }

    void awaitRows(String tag, String... notes) {
        Deadlines.until(() -> assertThat(rows(tag)).as("rows of " + tag).containsExactly(notes));
    }

    void awaitRole(String role) {
        Deadlines.until(() -> assertThat(nodes("Role")).containsExactly(role));
    }

    /** The row and the answer commit one after the other, so each is waited for. */
    void assertHandledOnce(String tag) throws Exception {
        assertThat(awaitMessages(tag + "-answers")).containsExactly(tag);
        awaitRows(tag, "handled");
    }

    /** Drains the queues until they have given that many between them. */
    List<String> awaitMessages(int count, String... queues) {
        List<String> bodies = new ArrayList<>();
        Deadlines.until(() -> {
            for (String queue : queues) {
                bodies.addAll(drain(queue));
            }
            assertThat(bodies).as("messages on " + List.of(queues)).hasSizeGreaterThanOrEqualTo(count);
        });
        return bodies;
    }

    /** Drains the queue until it has given something. */
    List<String> awaitMessages(String queue) {
        return awaitMessages(1, queue);
    }

    List<String> call(String request) throws IOException, InterruptedException {
        String body = Http.post(base.resolve("./" + request), "").bodyOfSuccess();
        return body.isEmpty()
                ? List.of()
                : ModelNode.fromJSONString(body).asList().stream()
                        .map(ModelNode::asString)
                        .toList();
    }
}
