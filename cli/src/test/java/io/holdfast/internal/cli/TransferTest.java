package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.transfer.Import;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Export and import. */
@Timeout(180)
@FullSuite
class TransferTest {
    private static final String LARGE = "y".repeat(700_000);

    @TempDir
    Path folder;

    private int files;

    private String export(Cli from) {
        String file = folder.resolve("export" + ++files).toString();
        from.output("export", file);
        return file;
    }

    private static Cli filled(Cli cli) throws XAException {
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            send(node, ORDERS, "to commit", LARGE + "to roll back", "settled");
            leaveInDoubt(node, "commits", LARGE + "reply");
            leaveInDoubt(node, "rolls back", "never");
            leaveInDoubt(node, "settled", "by an operator");
            send(node, ORDERS, numbers(1100));
            JMSContext context = node.createContext();
            context.createProducer()
                    .setPriority(9)
                    .setProperty("HoldfastDedupId", "once")
                    .send(ORDERS, "urgent");
            context.createProducer()
                    .setDeliveryDelay(3_600_000)
                    .setTimeToLive(7_200_000)
                    .send(ORDERS, "later");
            subscribe(node, "one", "two");
            send(node, NEWS, "z".repeat(1000), LARGE);
        }
        cli.output("pause", "two", "--subscription");
        // With no master, it stays in the inbox.
        cli.output("xa", "commit", Samples.xid("settled").toString());
        return cli;
    }

    private static void assertHoldsAll(Cli cli, HoldfastConnectionFactory node) throws XAException {
        XAResource resource = node.createXAContext().getXAResource();
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(3);
        node.createContext()
                .createProducer()
                .setProperty("HoldfastDedupId", "once")
                .send(ORDERS, "a duplicate");
        assertThat(drain(node, ORDERS))
                .isEqualTo(Stream.of(List.of("urgent"), List.of(numbers(1100)), List.of("by an operator"))
                        .flatMap(List::stream)
                        .toList());
        resource.commit(Samples.xid("commits"), false);
        resource.rollback(Samples.xid("rolls back"));
        assertThatThrownBy(() -> resource.rollback(Samples.xid("settled")))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_HEURCOM));
        assertThat(drain(node, ORDERS)).containsExactly(LARGE + "to roll back", LARGE + "reply");
        assertThat(drain(node, "one")).containsExactly("z".repeat(1000), LARGE);
        assertThat(drain(node, "two")).isEmpty();
        cli.output("resume", "two", "--subscription");
        assertThat(drain(node, "two")).hasSize(2);
        assertThat(cli.attempt("purge", "orders").err()).contains("This deletes 1 message ");
    }

    @Test
    void allThatAStoreHoldsGoesThroughEveryKindOfStore() throws XAException {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Cli from = filled(Cli.onDerby());
            List<String> ids =
                    from.column("id", "browse", "orders", "--selector", "n >= 3 OR n IS NULL", "--limit", "2000");
            List<String> due = from.column("dueAt", "browse", "orders", "--selector", "n IS NULL");
            for (Cli to : List.of(
                    Cli.onJournal(folder.resolve("journal")),
                    new Cli(Map.of("storeUrl", "jdbc:sqlite:" + folder.resolve("db"))),
                    new Cli(server.newStore()))) {
                assertThat(to.output("import", export(from))).contains("1111 messages, 2 subscriptions and 3 branches");
                assertThat(to.column("id", "browse", "orders", "--selector", "n >= 3 OR n IS NULL", "--limit", "2000"))
                        .hasSize(ids.size() + 1)
                        .containsSubsequence(ids);
                assertThat(to.column("dueAt", "browse", "orders", "--selector", "n IS NULL"))
                        .containsSubsequence(due);
                from = to;
            }
            try (HoldfastConnectionFactory node = from.startNode("shop-1")) {
                assertHoldsAll(from, node);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anImportBesideAMasterAddsNothingTwiceHoweverItWasCutShort(boolean journalInFront) throws XAException {
        Path file = Path.of(export(filled(Cli.onDerby())));
        Cli to = Cli.onDerby();
        try (HoldfastConnectionFactory node = (journalInFront
                        ? to.with("journalDirectory", folder.resolve("front").toString())
                                .with("segmentBytes", "4MiB")
                        : to)
                .startNode("shop-1")) {
            assertThat(drain(node, ORDERS)).isEmpty();
            for (int parts = 1; parts <= 5; parts++) {
                AtomicInteger left = new AtomicInteger(parts);
                try (Administration admin = new GivenSettings(Settings.of(to.settings()), null).administration()) {
                    assertThatThrownBy(() -> Import.run(admin, file, messages -> {
                                if (left.decrementAndGet() == 0) {
                                    throw new IllegalStateException("cut short");
                                }
                            }))
                            .hasMessage("cut short");
                }
            }

            assertThat(to.output("import", file.toString())).contains("An earlier run had added");

            assertHoldsAll(to, node);
            assertThat(to.output("import", file.toString())).contains("had added 1111 of");
            assertThat(drain(node, ORDERS)).isEmpty();
            assertThat(drain(node, "one")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "mariadb"})
    void anExportBesideABusyMasterIsOfOneMoment(String product) {
        try (DatabaseServer server = switch (product) {
            case "mysql" -> MySqlServer.startMySqlOrSkip();
            case "mariadb" -> MySqlServer.startMariaDbOrSkip();
            default -> PostgresServer.startOrSkip();
        }) {
            Cli from = new Cli(server.newStore());
            List<String> exports = new ArrayList<>();
            try (HoldfastConnectionFactory node = from.startNode("shop-1")) {
                send(node, ORDERS, numbers(1000));
                AtomicBoolean done = new AtomicBoolean();
                AtomicInteger turns = new AtomicInteger();
                CompletableFuture<Void> circling = CompletableFuture.runAsync(() -> {
                    try (JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
                        JMSConsumer consumer = context.createConsumer(ORDERS);
                        while (!done.get()) {
                            context.createProducer().send(ORDERS, consumer.receiveBody(String.class));
                            context.commit();
                            turns.incrementAndGet();
                        }
                    }
                });
                await().until(() -> turns.get() > 50);
                IntStream.range(0, 3).forEach(i -> exports.add(export(from)));
                done.set(true);
                circling.join();
                assertThat(from.output("status")).containsPattern("Epoch: +1\\R");
            }
            for (String file : exports) {
                Cli to = Cli.onJournal(Path.of(file + "-journal"));
                to.output("import", file);
                assertThat(to.column("body", "browse", "orders", "--limit", "2000").stream()
                                .sorted(Comparator.comparingInt(Integer::parseInt)))
                        .containsExactly(numbers(1000));
            }
        }
    }

    @Test
    void sendsThatWaitInTheInboxAreExported() {
        Cli from = Cli.onDerby();
        try (Store store = StoreProvider.storeFor(Settings.of(from.settings()))) {
            store.open();
            new Poster("writer")
                    .post(
                            store,
                            InboxChange.merge(IntStream.range(0, 600)
                                    .mapToObj(n -> InboxChange.of(
                                            new InboxEntry.Send(Samples.adds(Samples.ORDERS, Samples.message("" + n)))))
                                    .toList()));
        }
        Cli to = Cli.onDerby();

        to.output("import", export(from));

        assertThat(to.column("id", "browse", "orders", "--limit", "2000"))
                .isEqualTo(Stream.of(numbers(600)).map(n -> "ID:" + n).toList());
    }

    @Test
    void aDamagedFileIsRefusedWholeAndThePlaceIsNamed() throws IOException {
        Cli from = Cli.onDerby();
        from.output("send", "orders", "--text", "a", "--count", "2");
        byte[] sound = Files.readAllBytes(Path.of(export(from)));
        Path file = folder.resolve("damaged");
        Cli to = Cli.onDerby();
        try (Administration admin = new GivenSettings(Settings.of(to.settings()), null).administration()) {
            for (int at = 0; at <= sound.length; at++) {
                byte[] flipped = Arrays.copyOf(sound, Math.max(sound.length, at + 1));
                flipped[at] ^= 0x40;
                for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, Math.min(at, sound.length - 1)))) {
                    Files.write(file, damaged);
                    assertThatThrownBy(() -> Import.run(admin, file, messages -> {}))
                            .isInstanceOf(Refusal.class)
                            .hasMessageMatching(
                                    at <= 16
                                            ? ".*(does not start as|has format).*"
                                            : ".*in record \\d, which starts at byte \\d+.*");
                }
            }
        }

        assertThat(to.attempt("import", file.toString()).exitCode()).isEqualTo(ExitCode.DAMAGED_FILE);
        assertThat(to.output("status")).containsPattern("Epoch: +0").doesNotContain("orders");
    }

    @Test
    void whatWouldOverwriteRepeatOrClashIsRefused() {
        Cli from = Cli.onDerby();
        try (HoldfastConnectionFactory node = from.startNode("shop-1")) {
            subscribe(node, "one");
            assertThat(from.attempt("export", folder.resolve("live").toString()).exitCode())
                    .isEqualTo(ExitCode.NOT_MASTER);
        }
        String file = export(from);
        Cli to = Cli.onDerby();
        try (HoldfastConnectionFactory node = to.startNode("shop-2")) {
            node.createContext().createSharedDurableConsumer(NEWS, "one", "n = 1");
        }

        assertThat(from.attempt("export", file).err()).contains("exists already");
        assertThat(from.attempt("import", file).err()).contains("this very store");
        assertThat(to.attempt("import", file).err()).contains("has another durable subscription 'one'");
        assertThat(folder.toFile().list()).containsExactly("export1");
    }

    @Test
    void aFileGoesOnlyToTheStoreOfItsDestinationsAndAnExportNamesTheJournalsThatItLacks() {
        Cli from = Cli.onDerby();
        from.output("send", "orders", "--text", "a");
        String file = export(from);
        Cli to = Cli.onDerby()
                .with("stores.own.storeUrl", "journal:" + folder.resolve("own"))
                .with("stores.own.destinations", "orders")
                .with("stores.own.perDestination", "true")
                .with("segmentBytes", "1MiB");
        String journal = "own/q-orders-" + Samples.ORDERS.digest().substring(0, 16);

        assertThat(to.attempt("import", file, "--store", "default").err()).contains("belongs in store '" + journal);
        to.output("import", file, "--store", journal);
        Cli.Result parent = to.attempt("export", folder.resolve("parent").toString(), "--store", "own");

        assertThat(parent.exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(parent.err()).contains("--store " + journal);
        assertThat(to.output("export", folder.resolve("child").toString(), "--store", journal))
                .contains("1 message,");
        assertThat(to.column("body", "browse", "orders")).containsExactly("a");
    }

    @Test
    void aCommandAwayFromTheServersMakesNoJournalOfItsOwn() {
        Cli from = Cli.onDerby();
        from.output("send", "orders", "--text", "a");
        Cli to = Cli.onDerby().with("journalDirectory", folder.resolve("absent").toString());

        to.output("import", export(from));

        assertThat(folder.resolve("absent")).doesNotExist();
        assertThat(to.column("body", "browse", "orders")).containsExactly("a");
    }

    @Test
    void aDuplicateThatWaitedInTheInboxIsStillOne() {
        Cli from = Cli.onDerby();
        try (HoldfastConnectionFactory node = from.startNode("shop-1")) {
            node.createContext()
                    .createProducer()
                    .setProperty("HoldfastDedupId", "once")
                    .send(ORDERS, "first");
        }
        try (Store store = StoreProvider.storeFor(Settings.of(from.settings()))) {
            store.open();
            Change.Add again = new Change.Add(
                    Samples.ORDERS,
                    Samples.message("again"),
                    "",
                    store.dedupKeys("", 1).get(0).key(),
                    0,
                    0);
            new Poster("writer").post(store, InboxChange.of(new InboxEntry.Send(List.of(again))));
        }
        Cli to = Cli.onJournal(folder.resolve("journal"));

        to.output("import", export(from));

        assertThat(to.column("body", "browse", "orders")).containsExactly("first");
    }
}
