package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.wildfly.dropin.OnTraced;
import io.holdfast.wildfly.dropin.OnWork;
import io.holdfast.wildfly.dropin.Traced;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.dmr.ModelNode;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Two servers on one PostgreSQL, managed through the subsystem. Only the second has beans, and MicroProfile Health. */
@FullSuite
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SubsystemIT {
    private static final String SUBSYSTEM = "/subsystem=holdfast";

    private PostgresServer postgres;
    private String url;
    private Standalone first;
    private Standalone second;

    @BeforeAll
    void boot() throws Exception {
        postgres = PostgresServer.startOrSkip();
        url = postgres.createDatabase();
        first = install("first", "");
        first.deployAtBoot(Standalone.application("one", Traced.class, Traced.Sender.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"));
        first.start();
        first.awaitOutput("is master of");
        second = install("second", """
                /extension=org.wildfly.extension.microprofile.health-smallrye:add
                /subsystem=microprofile-health-smallrye:add(security-enabled=false)""");
        second.deployAtBoot(Standalone.application("one", OnTraced.class, OnWork.class)
                .addAsWebInfResource(
                        new StringAsset(
                                "<beans xmlns=\"https://jakarta.ee/xml/ns/jakartaee\" bean-discovery-mode=\"all\"/>"),
                        "beans.xml"));
        second.start();
    }

    /** The password comes from a credential store, by the manual's own commands. */
    private Standalone install(String name, String more) throws Exception {
        Standalone server = new Standalone("subsystem-" + name, "standalone.xml");
        server.run(Build.installer());
        Scripts.addDriver(server.installation, "org.postgresql", "org.postgresql.Driver");
        String secret = Manual.blocksIn("jboss-cli").stream()
                .map(Manual.Block::text)
                .filter(block -> block.contains("secret-key-credential-store"))
                .findFirst()
                .orElseThrow()
                .replace("THE-PASSWORD", postgres.password());
        Matcher encrypted = Pattern.compile("\\$\\{ENC::[^}]*}").matcher(server.configure(secret));
        assertThat(encrypted.find()).isTrue();
        server.configure("""
                %2$s/config-properties=storePassword:add(value="%s")
                %s/config-properties=storeUrl:add(value="%s")
                %2$s/config-properties=storeUser:add(value=%s)
                %2$s/config-properties=policies:add(value="once.destinations=doomed; once.maxDeliveries=1")
                %2$s/config-properties=nodeName:add(value=%s)
                /subsystem=transactions:write-attribute(name=node-identifier, value=%5$s)
                /extension=org.wildfly.extension.opentelemetry:add
                /subsystem=opentelemetry:add(endpoint="http://127.0.0.1:%s", sampler-type=on)
                %s""".formatted(
                        encrypted.group(),
                        Management.ADAPTER,
                        url,
                        postgres.user(),
                        name,
                        server.installation.ports().http(),
                        more));
        assertThat(server.configurationText()).contains("${ENC::").doesNotContain(">" + postgres.password() + "<");
        return server;
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable open : new AutoCloseable[] {first, second, postgres}) {
            if (open != null) {
                open.close();
            }
        }
    }

    private static void declare(Standalone server, String queue) throws IOException {
        server.management.execute(
                SUBSYSTEM + "/queue=" + queue, "add", Map.of("entries", "[\"java:/queue/" + queue + "\"]"));
    }

    private static void awaitFigure(Standalone server, String address, String attribute, long value) {
        Deadlines.until(() -> assertThat(
                        server.management.read(SUBSYSTEM + address, attribute).asLong(-1))
                .isEqualTo(value));
    }

    @Test
    void aQueueIsAddedWatchedAndMendedOnEitherNodeWithNoReload() throws Exception {
        for (Standalone server : List.of(first, second)) {
            String queue = SUBSYSTEM + "/queue=work";
            declare(server, "work");
            awaitFigure(server, "/queue=work", "consumer-count", 8);
            server.management.execute(queue, "pause", Map.of());
            String tag = UUID.randomUUID().toString();
            server.check("one", "send", "java:/queue/work", "unwanted");
            server.check("one", "send", "java:/queue/work", tag);

            awaitFigure(server, "/queue=work", "message-count", 2);
            assertThat(server.management.read(queue, "paused").asBoolean()).isTrue();
            assertThat(server.fromManagement("/metrics").body())
                    .contains(
                            "wildfly_holdfast_message_count{queue=\"work\"} 2.0",
                            "wildfly_holdfast_consumer_count{queue=\"work\"} 8.0",
                            "wildfly_holdfast_oldest_message_age_seconds{queue=\"work\"}",
                            "wildfly_holdfast_dead_letter_count");
            List<ModelNode> listed =
                    server.management.execute(queue, "list-messages", Map.of()).asList();
            assertThat(listed).map(message -> message.get("body").asString()).containsExactly("unwanted", tag);
            String selector = "JMSMessageID = '" + listed.get(0).get("id").asString() + "'";
            assertThat(server.management
                            .execute(queue, "remove-messages", Map.of("selector", selector))
                            .get("done")
                            .asInt())
                    .isOne();
            server.management.execute(queue, "resume", Map.of());

            second.awaitOutput("OnWork got " + tag);
            assertThat(second.output()).doesNotContain("OnWork got unwanted");
            server.management.execute(queue, "remove", Map.of());
            assertThatIOException()
                    .isThrownBy(() -> server.check("one", "send", "java:/queue/work", ""))
                    .withMessageContaining("NameNotFound");
            assertThat(server.management.read("", "server-state").asString()).isEqualTo("running");
        }
    }

    @Test
    void aDeadLetterIsCountedAndRetried() throws Exception {
        declare(second, "doomed");
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "storeUrl",
                url,
                "storeUser",
                postgres.user(),
                "storePassword",
                postgres.password(),
                "canBeMaster",
                "false"));
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            second.check("one", "send", "java:/queue/doomed", "text");
            assertThat(context.createConsumer(context.createQueue("doomed")).receive(30_000))
                    .isNotNull();
            context.rollback();
        }
        awaitFigure(second, "", "dead-letter-count", 1);

        ModelNode outcome = second.management.execute(SUBSYSTEM + "/queue=DLQ", "retry-messages", Map.of());

        assertThat(outcome.get("done").asInt()).isOne();
        assertThat(second.check("one", "drain", "java:/queue/doomed", "")).isEqualTo("[text]");
        assertThatIOException()
                .isThrownBy(() -> second.management.execute(
                        SUBSYSTEM + "/queue=DLQ", "retry-messages", Map.of("selector", "a ==")))
                .withMessageContaining("selector");
    }

    @Test
    void readinessFollowsTheDatabase() {
        awaitReadiness(200);
        postgres.stop();
        try {
            awaitReadiness(503);
            awaitFigure(first, "", "dead-letter-count", -1);
        } finally {
            postgres.start();
        }
        awaitReadiness(200);
    }

    private void awaitReadiness(int status) {
        for (Standalone server : List.of(first, second)) {
            Deadlines.until(() -> {
                Http.Reply reply = server.fromManagement("/health/ready");
                assertThat(reply.status()).as(reply.body()).isEqualTo(status);
                assertThat(reply.body()).contains("holdfast");
            });
        }
    }

    @Test
    void aSuspendedServerStopsItsBeansAndHandsTheLeaseOver() throws Exception {
        declare(first, "work");
        try {
            for (List<Standalone> pair : List.of(List.of(first, second), List.of(second, first))) {
                int before = pair.get(1).output().length();
                boolean wasMaster = isMaster(pair.get(0));
                pair.get(0).management.execute("", "suspend", Map.of("suspend-timeout", "60"));

                assertThat(isMaster(pair.get(0))).isFalse();
                Deadlines.until(() -> assertThat(!wasMaster
                                || pair.get(1).output().substring(before).contains("is master of"))
                        .isTrue());
                awaitFigure(first, "/queue=work", "consumer-count", pair.get(0) == second ? 0 : 8);
                pair.get(0).management.execute("", "resume", Map.of());
            }
            assertThat(isMaster(first)).isTrue();
        } finally {
            first.management.execute(SUBSYSTEM + "/queue=work", "remove", Map.of());
        }
    }

    private static boolean isMaster(Standalone server) throws IOException {
        return server.output().lastIndexOf("is master of") > server.output().lastIndexOf("is no longer master");
    }

    @Test
    void oneTraceRunsFromTheRequestThroughTheSendToABeanOnTheOtherNode() throws Exception {
        String[] request =
                Http.get(first.installation.url("/one/send")).bodyOfSuccess().split(" ", -1);

        second.awaitOutput("Carried 00-" + request[0]);
        Matcher carried = Pattern.compile("Carried 00-" + request[0] + "-(\\w+)-01 into (.*)")
                .matcher(second.output());
        assertThat(carried.find()).isTrue();
        assertThat(carried.group(1)).as("the send has a span of its own").isNotEqualTo(request[1]);
        assertThat(carried.group(2))
                .startsWith("SdkSpan{traceId=" + request[0])
                .containsPattern("parentSpanContext=[^}]*spanId=" + carried.group(1))
                .contains(
                        "name=process traced",
                        "kind=CONSUMER",
                        "messaging.system=jms",
                        "messaging.destination.name=traced",
                        "messaging.message.id=ID:");
    }
}
