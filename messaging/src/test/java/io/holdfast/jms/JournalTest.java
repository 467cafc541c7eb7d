package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.Jvm;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to a node on a journal. */
@Timeout(120)
class JournalTest {
    @TempDir
    Path folder;

    /** Takes settings as arguments, sends one message as master, says so, and waits to be ended. */
    static final class OtherProcess {
        private OtherProcess() {}

        public static void main(String[] args) throws Exception {
            new TestNode(Map.of(), args).send("from the first master");
            System.out.println("ready");
            System.exit(System.in.read());
        }
    }

    private Map<String, String> store() {
        return TestStores.journal(folder.resolve("journal"));
    }

    @Test
    void whatWasConfirmedSurvivesAKillAndNoLeaseIsWaitedFor() throws Exception {
        CrashTest.crashAndCheck(store(), "3600000", folder);
    }

    @Test
    void aStandbyRefusesSendsByTheMastersNameAndTakesOverAtItsDeath() throws Exception {
        Process first = new ProcessBuilder(Jvm.command(
                        OtherProcess.class.getName(),
                        List.of("storeUrl", store().get("storeUrl"), "nodeName", "first")))
                .redirectError(folder.resolve("first.log").toFile())
                .start();
        try {
            assertThat(first.inputReader().readLine()).isEqualTo("ready");
            try (TestNode standby = new TestNode(store()).awaitRole("STANDBY")) {
                assertThatThrownBy(() -> standby.send("refused"))
                        .hasMessageContaining("'first'")
                        .hasMessageContaining("only the master sends");
                XAResource resource = standby.factory.createXAContext().getXAResource();
                assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
                        .isInstanceOfSatisfying(
                                XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));
                MessageConsumer waiting =
                        standby.session(Session.AUTO_ACKNOWLEDGE).createConsumer(TestNode.QUEUE);

                first.destroyForcibly().waitFor();

                assertThat(TestNode.next(waiting)).isEqualTo("from the first master");
                standby.send("taken");
                assertThat(TestNode.next(waiting)).isEqualTo("taken");
            }
        } finally {
            first.destroyForcibly().waitFor();
        }
    }

    @Test
    void aSecondNodeGetsNothingWhileTheFirstLivesAndIsToldWhy() {
        try (TestNode first = new TestNode(store()).awaitRole("MASTER");
                TestNode second = new TestNode(store()).awaitRole("STANDBY")) {
            first.send("a");
            JMSContext context = second.factory.createContext();

            assertThat(second.drain()).isEmpty();
            for (Runnable call :
                    List.<Runnable>of(context::createTemporaryQueue, () -> context.createConsumer(OnContexts.TOPIC))) {
                assertThatThrownBy(call::run)
                        .hasMessageContaining(first.name)
                        .hasFieldOrPropertyWithValue("errorCode", "NOT_MASTER");
            }
            assertThat(first.drain()).containsExactly("a");
        }
    }

    @Test
    void aMasterWhoseLockFileIsDeletedEndsItsEpochAndLocksAgain() throws Exception {
        try (TestNode node = new TestNode(store(), "leaseMillis", "1000")) {
            node.send("before");
            Object epoch = node.attribute("Epoch");

            Files.delete(folder.resolve("journal/lock"));

            await().until(() -> node.attribute("Role").equals("MASTER")
                    && !node.attribute("Epoch").equals(epoch));
            node.send("after");
            assertThat(node.drain()).containsExactly("before", "after");
        }
    }

    @Test
    void aDamagedMessageIsSetAsideAndReportedAndTheRestFlows() throws Exception {
        try (TestNode node = new TestNode(store())) {
            node.send("first", "to be damaged", "third");
        }
        new TestNode(store()).awaitRole("MASTER").close();
        Path segment = folder.resolve("journal/0000000001.log");
        Files.writeString(
                segment,
                Files.readString(segment, StandardCharsets.ISO_8859_1).replace("to be damaged", "TO BE DAMAGED"),
                StandardCharsets.ISO_8859_1);

        try (RecordedLog log = new RecordedLog();
                TestNode node = new TestNode(store())) {
            assertThat(node.drain()).containsExactly("first", "third");

            await().until(() -> node.count("HF_MESSAGE") == 1);
            assertThat(log.errors()).anyMatch(line -> line.matches(".*checksum: 0000000001.log at offset \\d+"));
        }
    }

    @Test
    void damageMetAtTheStartIsToldToTheCaller() throws Exception {
        new TestNode(store()).awaitRole("MASTER").restart().awaitRole("MASTER").close();
        Files.delete(folder.resolve("journal/0000000001.log"));

        try (TestNode node = new TestNode(store())) {
            assertThatThrownBy(() -> node.send("refused")).hasMessageContaining("0000000001.log is missing");
        }
    }

    @Test
    void notSyncingIsLogged() {
        try (RecordedLog log = new RecordedLog();
                TestNode node = new TestNode(store(), "sync", "false")) {
            node.send("unsynced");

            assertThat(log.everything()).contains("sync is false");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "locker, lease, must be file",
        "canBeMaster, false, only one process",
        "journalDirectory, elsewhere, Remove one",
        "storeUrl, journal:, folder",
        "segmentBytes, 32MB, MiB",
        "batchMessages, 10, needs batchMillis"
    })
    void aWrongSettingIsNamed(String key, String value, String advice) {
        assertThatThrownBy(() -> {
                    try (TestNode node = new TestNode(store(), key, value)) {
                        node.send("refused");
                    }
                })
                .hasMessageContainingAll(key, advice);
    }
}
