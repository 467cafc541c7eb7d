package io.holdfast.wildfly;

import static io.holdfast.wildfly.probe.Ending.COMMIT;
import static io.holdfast.wildfly.probe.Ending.HANG_AFTER_DECISION;
import static io.holdfast.wildfly.probe.Ending.HANG_AFTER_MESSAGES_COMMIT;
import static io.holdfast.wildfly.probe.Ending.HANG_AFTER_ROW_COMMITS;
import static io.holdfast.wildfly.probe.Ending.HANG_BEFORE_DECISION;
import static io.holdfast.wildfly.probe.Ending.HANG_BEFORE_PREPARE;
import static io.holdfast.wildfly.probe.Ending.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.wildfly.probe.Ending;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.ContainerController;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Two servers on one PostgreSQL database. Boots are what costs time, so each test goes on from where the last one left
 * the pair. Each master that is stopped holds a lease of ten minutes, so no takeover comes from its running out.
 */
@ExtendWith(ArquillianExtension.class)
@RunAsClient
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@FullSuite
class PairIT {
    private static final String SAME_IDENTIFIER = "have the same transaction node identifier";

    private static final String WORKER = "/deployment=mdbs.war/subsystem=ejb3/message-driven-bean=Worker";

    private static final List<Ending> RELAYS = List.of(
            HANG_BEFORE_PREPARE,
            HANG_BEFORE_DECISION,
            HANG_AFTER_DECISION,
            HANG_AFTER_MESSAGES_COMMIT,
            HANG_AFTER_ROW_COMMITS);

    /** An MDB's row cannot commit first, since its message is enlisted before the bean runs. */
    private static final List<Ending> DELIVERIES =
            List.of(HANG_BEFORE_PREPARE, HANG_BEFORE_DECISION, HANG_AFTER_DECISION, HANG_AFTER_MESSAGES_COMMIT);

    private record Member(Server server, Probe probe) {
        String nodeName() throws Exception {
            return probe.nodes("NodeName").get(0);
        }
    }

    @ArquillianResource
    private ContainerController controller;

    @AutoClose
    private PostgresServer postgres;

    private Tables tables;
    private Installation installation;
    private Member first;
    private Member second;

    /** The store and the application share the database, each through a DataSource of its own. */
    @BeforeAll
    void install() throws Exception {
        postgres = PostgresServer.startOrSkip();
        tables = new Tables(postgres, postgres.createDatabase());
        installation = Installation.copyOf(Template.installed(), "PairIT", Ports.anyFree());
        Scripts.addDriver(installation, "org.postgresql", "org.postgresql.Driver");
        Scripts.addDataSources(installation, "postgresql-data-sources", postgres, tables.url(), tables.url());
        installation.run(Scripts.named("pair"));
        installation.deployAtBoot(Archives.export(Archives.probe(), installation.home()));
        installation.deployAtBoot(Archives.export(Archives.mdbsOfAPair(), installation.home()));
    }

    @AfterEach
    void logsHoldNoSilentFault() throws IOException {
        first.server.assertLogHoldsNoSilentFault();
        second.server.assertLogHoldsNoSilentFault();
    }

    @Test
    @Order(1)
    void secondServerBootsAndDeploysItsMdbsWithoutTheLease() throws Exception {
        first = member("first");
        first.server.start(identifier("node-a"));
        first.probe.awaitRole("MASTER");
        first.probe.createLedger();

        second = member("second");
        second.server.start(identifier("node-b"));

        assertThat(second.server
                        .management()
                        .read("/deployment=mdbs.war", "status")
                        .asString())
                .isEqualTo("OK");
        assertThat(second.server.log()).anyMatch(line -> line.matches(".*WFLYEJB0042.*'Worker'.*"));
        second.probe.awaitRole("STANDBY");
        assertRoles(first, second);
    }

    @Test
    @Order(2)
    void xaSendOnTheStandbyReachesTheMastersMdb() throws Exception {
        assertRoles(first, second);
        setWorker(second, "stop-delivery");

        second.probe.writeAndSend("work", "undone", ROLLBACK);
        second.probe.writeAndSend("work", "from-standby", COMMIT);

        assertThat(first.probe.awaitMessages("from-standby-answers")).containsExactly("from-standby");
        first.probe.awaitRows("from-standby", "handled", "sent");
        assertThat(first.probe.drain("undone-answers")).isEmpty();
        assertThat(tables.count("ledger WHERE tag LIKE 'undone%'")).isZero();
        assertThat(deliveries(second)).isZero();
        assertThat(deliveries(first)).isOne();
    }

    @Test
    @Order(3)
    void standbysMdbWorksWhileTheMastersIsStoppedAndGetsWhatItRolledBackAgain() throws Exception {
        assertRoles(first, second);
        setWorker(first, "stop-delivery");
        setWorker(second, "start-delivery");

        first.probe.send("work", "fail-once");

        second.probe.assertHandledOnce("fail-once");
        assertThat(second.probe.rows("fail-once-tries")).containsExactly("1 fresh", "2 redelivered");
        assertThat(deliveries(first)).isOne();
        setWorker(first, "start-delivery");
    }

    /** A held message takes up its server's one session, so the second must go to the other server. */
    @Test
    @Order(4)
    void mdbsOnBothServersShareAQueueUnderXa() throws Exception {
        assertRoles(first, second);
        List<String> held = List.of("held-1", "held-2");
        for (String tag : held) {
            first.probe.send("shared", tag);
        }
        first.server.awaitHanging("held-");
        second.server.awaitHanging("held-");
        assertInDoubt(2, 2);
        second.probe.sendMany("shared", 40);

        for (String tag : held) {
            first.server.release(tag);
            second.server.release(tag);
        }

        List<String> tags = Stream.concat(held.stream(), IntStream.range(0, 40).mapToObj(Integer::toString))
                .toList();
        assertThat(second.probe.awaitMessages(tags.size(), "shared-answers")).containsExactlyInAnyOrderElementsOf(tags);
        Deadlines.until(() -> assertInDoubt(0, 0));
        for (String tag : tags) {
            assertThat(first.probe.rows(tag)).as(tag).hasSize(1);
        }
        assertThat(List.of(first.probe.rows("held-1"), first.probe.rows("held-2")))
                .containsExactlyInAnyOrder(List.of("node-a"), List.of("node-b"));
    }

    @Test
    @Order(5)
    void mdbsOnBothServersHearATopicThatIsNotDurable() throws Exception {
        assertRoles(first, second);

        first.probe.publish("notices", "notice-of-the-master");
        second.probe.publish("notices", "notice-of-the-standby");

        first.probe.awaitRows("notice-of-the-master", "node-a", "node-b");
        first.probe.awaitRows("notice-of-the-standby", "node-a", "node-b");
    }

    @Test
    @Order(6)
    void standbyHoldsAKilledMastersBranchesUntilItReturnsAndSettlesThem() throws Exception {
        assertRoles(first, second);
        turnOffFastTakeoverAtTheNextStart();
        setWorker(second, "stop-delivery");
        for (Ending ending : RELAYS) {
            first.probe.startRelay(relay(ending), ending);
            first.server.awaitHanging(relay(ending));
        }
        for (Ending ending : DELIVERIES) {
            first.probe.send("work", delivery(ending));
            first.server.awaitHanging(delivery(ending));
        }

        first.server.kill();
        setWorker(second, "start-delivery");

        second.probe.awaitRole("MASTER");
        assertOnlyWhatWasSettledBeforeTheKillShows(second.probe);

        first.server.start(identifier("node-a"));

        first.probe.awaitRole("STANDBY");
        Deadlines.until(() -> {
            assertThat(first.server.management().loggedTransactions())
                    .as("Narayana's log")
                    .isEmpty();
            assertInDoubt(0, 0);
        });
        assertRecoveryGaveTheRest(second.probe);
        assertThat(tables.count("HF_message")).as("messages not accounted for").isZero();
        assertRoles(second, first);
    }

    private void assertOnlyWhatWasSettledBeforeTheKillShows(Probe master) throws Exception {
        assertRelay(master, HANG_BEFORE_PREPARE, Shows.INPUT);
        assertRelay(master, HANG_BEFORE_DECISION);
        assertRelay(master, HANG_AFTER_DECISION);
        assertRelay(master, HANG_AFTER_MESSAGES_COMMIT, Shows.OUTPUT);
        assertRelay(master, HANG_AFTER_ROW_COMMITS, Shows.ROW);

        master.assertHandledOnce(delivery(HANG_BEFORE_PREPARE));
        assertThat(master.drain(delivery(HANG_AFTER_MESSAGES_COMMIT) + "-answers"))
                .containsExactly(delivery(HANG_AFTER_MESSAGES_COMMIT));
        for (Ending ending : List.of(HANG_BEFORE_DECISION, HANG_AFTER_DECISION, HANG_AFTER_MESSAGES_COMMIT)) {
            assertThat(master.rows(delivery(ending) + "-tries"))
                    .as(delivery(ending))
                    .containsExactly("1 fresh");
            assertThat(master.rows(delivery(ending))).as(delivery(ending)).isEmpty();
            assertThat(master.drain(delivery(ending) + "-answers")).isEmpty();
        }

        assertInDoubt(5, 6);
        assertThat(tables.count("HF_message WHERE branch_key IS NOT NULL"))
                .as("messages held")
                .isEqualTo(5);
    }

    /** Messages that showed before the return have been drained, so any that shows again is a duplicate. */
    private void assertRecoveryGaveTheRest(Probe master) throws Exception {
        assertRelay(master, HANG_BEFORE_PREPARE);
        assertRelay(master, HANG_BEFORE_DECISION, Shows.INPUT);
        assertRelay(master, HANG_AFTER_DECISION, Shows.ROW, Shows.OUTPUT);
        assertRelay(master, HANG_AFTER_MESSAGES_COMMIT, Shows.ROW);
        assertRelay(master, HANG_AFTER_ROW_COMMITS, Shows.ROW, Shows.OUTPUT);

        master.assertHandledOnce(delivery(HANG_BEFORE_DECISION));
        master.assertHandledOnce(delivery(HANG_AFTER_DECISION));
        for (Ending ending : DELIVERIES) {
            boolean rolledBack = ending == HANG_BEFORE_PREPARE || ending == HANG_BEFORE_DECISION;
            assertThat(master.rows(delivery(ending) + "-tries"))
                    .as(delivery(ending))
                    .isEqualTo(rolledBack ? List.of("1 fresh", "2 redelivered") : List.of("1 fresh"));
            assertThat(master.rows(delivery(ending))).as(delivery(ending)).containsExactly("handled");
            assertThat(master.drain(delivery(ending) + "-answers")).isEmpty();
        }
    }

    @Test
    @Order(7)
    void reloadOfTheMasterReleasesTheLease() throws Exception {
        assertRoles(second, first);

        // A node shows that it lives four times a lease, which the last test waits for. This counts from the reload on.
        second.server.management().execute(Management.ADAPTER + "/config-properties=leaseMillis", "remove", Map.of());

        second.server.reload();

        first.probe.awaitRole("MASTER");
        second.probe.awaitRole("STANDBY");
        second.probe.send("work", "after-reload");
        first.probe.assertHandledOnce("after-reload");
    }

    @Test
    @Order(8)
    void sigtermOfABusyMasterEndsInBoundedTimeAndReleasesTheLease() throws Exception {
        assertRoles(first, second);
        String finishing = HANG_BEFORE_PREPARE + "-finishing";
        String stuck = HANG_BEFORE_PREPARE + "-stuck";
        setWorker(second, "stop-delivery");
        first.probe.send("work", finishing);
        first.probe.send("work", stuck);
        first.server.awaitHanging(finishing, stuck);
        setWorker(second, "start-delivery");

        long startNanos = System.nanoTime();
        first.server.beginToTerminate();
        first.server.awaitLog("WFLYSRV0272");
        first.server.release(finishing);
        first.server.awaitExit();

        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isLessThan(Duration.ofSeconds(30));
        second.probe.awaitRole("MASTER");
        second.probe.assertHandledOnce(finishing);
        second.probe.assertHandledOnce(stuck);
        assertThat(first.server.log())
                .anyMatch(line -> line.contains("1 deliveries from queue 'work' still running. They are interrupted"));
        assertThat(second.probe.rows(finishing + "-tries")).containsExactly("1 fresh");
        assertThat(second.probe.rows(stuck + "-tries")).containsExactly("1 fresh", "2 redelivered");
        assertInDoubt(0, 0);
    }

    /**
     * Nothing guards the application's own branches, so their rollback shows that a recovery scan took the transaction
     * for an orphan. The second rollback comes from a later scan, so the first scan has been to Holdfast too.
     */
    @Test
    @Order(9)
    void serverWithTheMastersNodeIdentifierLeavesItsBranchAloneAndLogsTheFix() throws Exception {
        first.server.start(identifier("node-b"));
        first.probe.awaitRole("STANDBY");
        assertRoles(second, first);
        try {
            for (String tag : List.of("guarded", "later")) {
                second.probe.startRelay(tag, HANG_BEFORE_DECISION);
                second.server.awaitHanging(tag);
                first.server.awaitLog(SAME_IDENTIFIER);
                Deadlines.until(
                        () -> assertThat(tables.count("pg_prepared_xacts")).isZero());
            }

            assertInDoubt(2, 0);
            assertThat(second.probe.drain("guarded-in")).isEmpty();
            assertThat(second.probe.drain("guarded-out")).isEmpty();
            assertThat(first.server.log().stream().filter(line -> line.contains(SAME_IDENTIFIER)))
                    .singleElement()
                    .asString()
                    .contains("ERROR", first.nodeName(), second.nodeName(), "write-attribute(name=node-identifier");
        } finally {
            // A clean stop would wait for the hanging transactions.
            second.server.kill();
        }
    }

    private Member member(String container) throws IOException {
        Installation copy = Installation.copyOf(installation.home(), "PairIT-" + container, Ports.anyFree());
        DatabaseUrls.assertExactly(
                copy.standaloneXml(), Map.of("StoreDS/connection-url", tables.url(), "OrdersDS/URL", tables.url()));
        return new Member(new Server(controller, container, copy, "standalone.xml"), Probe.on(copy));
    }

    /** With it on, a takeover after a clean stop would not show that the lease was released. */
    private void turnOffFastTakeoverAtTheNextStart() throws IOException {
        for (Member member : List.of(first, second)) {
            member.server
                    .management()
                    .execute(Management.ADAPTER + "/config-properties=fastTakeover", "add", Map.of("value", "false"));
        }
    }

    private void assertInDoubt(int holdfast, int application) throws SQLException {
        assertThat(tables.count("HF_branch")).as("Holdfast's branches").isEqualTo(holdfast);
        assertThat(tables.count("pg_prepared_xacts"))
                .as("the application's branches")
                .isEqualTo(application);
    }

    private static void assertRoles(Member master, Member standby) throws Exception {
        assertThat(master.probe.nodes("Role")).containsExactly("MASTER");
        assertThat(standby.probe.nodes("Role")).containsExactly("STANDBY");
        assertThat(standby.probe.nodes("Master")).containsExactly(master.nodeName());
    }

    private enum Shows {
        INPUT,
        ROW,
        OUTPUT
    }

    /** Checks that exactly these parts of a relay are there, and drains its queues. */
    private static void assertRelay(Probe master, Ending ending, Shows... parts) throws Exception {
        String tag = relay(ending);
        List<Shows> shown = List.of(parts);
        assertThat(master.drain(tag + "-in"))
                .as(tag + "-in")
                .isEqualTo(shown.contains(Shows.INPUT) ? List.of(tag) : List.of());
        assertThat(master.drain(tag + "-out"))
                .as(tag + "-out")
                .isEqualTo(shown.contains(Shows.OUTPUT) ? List.of(tag) : List.of());
        assertThat(master.rows(tag))
                .as("rows of " + tag)
                .isEqualTo(shown.contains(Shows.ROW) ? List.of("sent") : List.of());
    }

    /** With delivery stopped on one server, a test knows which server gets a message. */
    private static void setWorker(Member member, String operation) throws IOException {
        member.server.management().execute(WORKER, operation, Map.of());
    }

    private static long deliveries(Member member) throws IOException {
        return member.server.management().read(WORKER, "invocations").asLong();
    }

    private static String identifier(String name) {
        return "-Djboss.tx.node.id=" + name;
    }

    private static String relay(Ending ending) {
        return ending + "-relay";
    }

    private static String delivery(Ending ending) {
        return ending + "-mdb";
    }
}
