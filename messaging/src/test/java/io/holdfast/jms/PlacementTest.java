package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A change of the settings strands no message. */
class PlacementTest extends OnStores {
    private static final List<String> NAMES =
            IntStream.range(0, 24).mapToObj(i -> "q" + i).toList();

    private void sendAndStop(String queue) {
        try (TestNode node = start()) {
            send(node, queue, "kept");
        }
    }

    @Test
    void whatALoneStoreHadStaysThereWhenAnotherStoreTakesItsPattern() {
        settings.put("storeUrl", "journal:" + folder.resolve("old"));
        try (TestNode alone = start()) {
            send(alone, "metrics.old", "1");
            alone.factory.createContext().createSharedDurableConsumer(new HoldfastTopic("metrics.news"), "reader");
        }
        journal("fast", "metrics.>");

        TestNode node = start();
        send(node, "metrics.old", "2");
        send(node, "metrics.new", "3");
        JMSContext context = node.factory.createContext();
        context.createProducer().send(new HoldfastTopic("metrics.news"), "4");

        assertThat(queuesIn("fast")).containsExactly("metrics.new");
        assertThat(drain(node, "metrics.old")).containsExactly("1", "2");
        assertThat(context.createSharedDurableConsumer(new HoldfastTopic("metrics.news"), "reader")
                        .receiveNoWait())
                .extracting(TestNode::show)
                .isEqualTo("4");
    }

    @Test
    void aGroupSharesItsPatternAndAStoreThatJoinsMovesNothing() {
        journal("a", "*");
        journal("b", "*");
        try (TestNode node = start()) {
            NAMES.forEach(name -> send(node, name, "1"));
        }
        List<String> inA = queuesIn("a");
        assertThat(inA).hasSizeBetween(6, 18);
        journal("c", "*");

        TestNode node = start();
        NAMES.forEach(name -> send(node, name, "2"));
        assertThat(queuesIn("a")).isEqualTo(inA);
        assertThat(queuesIn("c")).isEmpty();
        NAMES.forEach(name -> send(node, "new-" + name, "3"));
        assertThat(queuesIn("c")).isNotEmpty();
        NAMES.forEach(name -> assertThat(drain(node, name)).containsExactly("1", "2"));
    }

    @Test
    void aDestinationThatNoPatternMatchesAnyMoreIsStillServed() {
        journal("a", "a.>");
        journal("b", "b.>");
        sendAndStop("b.q");
        journal("b", "other.>");

        assertThat(drain(start(), "b.q")).containsExactly("kept");
    }

    @Test
    void nodesWithOldAndNewSettingsAgreeOnEachNewDestination() {
        derby("a", "*");
        derby("b", "unused");
        TestNode old = start();
        send(old, "first", "x");
        TestNode changed = start("stores.a.destinations", "unused", "stores.b.destinations", "*");

        CompletableFuture<Void> racing =
                CompletableFuture.runAsync(() -> NAMES.forEach(name -> send(old, name, "old")));
        IntStream.range(0, NAMES.size()).forEach(i -> send(changed, NAMES.get(NAMES.size() - 1 - i), "new"));
        racing.join();

        for (String name : NAMES) {
            assertThat(List.of(next(old, name), next(old, name))).containsExactlyInAnyOrder("old", "new");
        }
    }

    @Test
    void aStoreThatIsLeftOutIsNamedAtTheStart() {
        journal("a", "");
        journal("b", "b.>");
        sendAndStop("b.q");
        remove("b");

        try (RecordedLog log = new RecordedLog();
                TestNode node = start()) {
            assertThatThrownBy(node.factory::createConnection).hasMessageContaining("leave out store 'b'");
            await().until(() -> log.errors().stream().anyMatch(error -> error.contains("store 'b'")));
        }
        settings.put("storeUrl", settings.get("stores.a.storeUrl"));
        remove("a");
        assertThatThrownBy(start().factory::createConnection).hasMessageContaining("leave out store 'b'");
    }

    @Test
    void aStoreWhosePlaceHasChangedIsRefusedAndTheOthersGoOn() {
        journal("a", "");
        journal("b", "b.>");
        sendAndStop("b.q");
        store("b", "journal:" + folder.resolve("typo"), "b.>");

        try (TestNode node = start()) {
            assertThatThrownBy(() -> send(node, "b.q", "x")).hasMessageContaining("Store 'b' is not the one");
            send(node, "other", "x");
        }
        journal("b", "b.>");
        assertThat(drain(start(), "b.q")).containsExactly("kept");
    }

    @Test
    void storesThatHaveSwappedPlacesAreRefused() {
        journal("a", "");
        journal("b", "b.>");
        sendAndStop("b.q");
        store("a", "journal:" + folder.resolve("b"), "");
        store("b", "journal:" + folder.resolve("a"), "b.>");

        assertThatThrownBy(() -> send(start(), "b.q", "x")).hasMessageContaining("is on record as");
    }

    @Test
    void aDestinationThatTwoStoresBringAlongIsNamed() {
        for (String name : List.of("a", "b")) {
            try (TestNode alone = start("storeUrl", "journal:" + folder.resolve(name))) {
                send(alone, "both", name);
            }
        }
        journal("a", "");
        journal("b", "");

        try (RecordedLog log = new RecordedLog()) {
            TestNode node = start();
            assertThatThrownBy(() -> send(node, "both", "x")).hasMessageContaining("queue 'both' is on record in both");
            await().until(() -> log.errors().stream().anyMatch(error -> error.contains("queue 'both'")));
        }
    }
}
