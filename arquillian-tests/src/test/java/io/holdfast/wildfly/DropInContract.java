package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.dropin.Bundled;
import io.holdfast.wildfly.dropin.Checks;
import io.holdfast.wildfly.dropin.Factories;
import io.holdfast.wildfly.dropin.Invoice;
import io.holdfast.wildfly.dropin.OnDefinition;
import io.holdfast.wildfly.dropin.OnFileBeside;
import io.holdfast.wildfly.dropin.Recorder;
import java.nio.file.Files;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application that was written for the built-in broker sees. It is the same on Artemis, which is the control. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DropInContract {
    private static final String DESCRIPTOR = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <jms-connection-factory><name>java:app/jms/describedFactory</name></jms-connection-factory>
              <jms-destination>
                <name>java:global/jms/described</name>
                <interface-name>jakarta.jms.Topic</interface-name>
                <destination-name>described</destination-name>
              </jms-destination>
              <jms-destination>
                <name>java:/jms/queue/rooted</name>
                <interface-name>jakarta.jms.Queue</interface-name>
                <destination-name>rooted</destination-name>
              </jms-destination>
            </web-app>""";

    private static final StringAsset SEES_THE_LIBRARY =
            new StringAsset("Manifest-Version: 1.0\nClass-Path: library.jar\n");

    Standalone server;

    /** Returns a stopped server with its messaging set up. */
    abstract Standalone newServer() throws Exception;

    private static String jmsXml(String destinations) {
        return """
                <messaging-deployment xmlns="urn:jboss:messaging-activemq-deployment:1.0">
                  <server><jms-destinations>%s</jms-destinations></server>
                </messaging-deployment>""".formatted(destinations);
    }

    @BeforeAll
    void boot() throws Exception {
        server = newServer();
        server.deployAtBoot(Standalone.application("one", Factories.class, OnDefinition.class, OnFileBeside.class)
                .addAsWebInfResource(new StringAsset(DESCRIPTOR), "web.xml")
                .addAsWebInfResource(new StringAsset(jmsXml("""
                        <jms-queue name="inside"><entry name="/queue/inside"/></jms-queue>
                        <jms-topic name="prices.#"><entry name="java:/topic/prices"/></jms-topic>
                        <jms-topic name="prices.eu"><entry name="java:/topic/prices.eu"/></jms-topic>
                        <jms-topic name="costs.eu"><entry name="java:/topic/costs.eu"/></jms-topic>""")), "one-jms.xml"));
        server.deployAtBoot(ShrinkWrap.create(EnterpriseArchive.class, "two.ear")
                .addAsModule(ShrinkWrap.create(JavaArchive.class, "library.jar").addClass(Bundled.class))
                .addAsModule(ShrinkWrap.create(JavaArchive.class, "beans.jar")
                        .addClasses(Invoice.class, Recorder.class, OnDefinition.class)
                        .setManifest(SEES_THE_LIBRARY))
                .addAsModule(Archives.only("two.war", Checks.class).setManifest(SEES_THE_LIBRARY)));
        server.installation.deployAtBoot(Files.writeString(
                server.installation.home().resolve("beside-jms.xml"),
                jmsXml("<jms-queue name=\"fromFile\"><entry name=\"java:/queue/beside\"/></jms-queue>")));
        server.start();
    }

    @AfterAll
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "java:app/jms/own",
                "java:module/jms/own",
                "java:comp/env/jms/own",
                "java:global/jms/described",
                "java:/jms/queue/rooted",
                "java:/queue/inside",
                "java:/jms/queue/DLQ",
                "java:/jms/queue/ExpiryQueue"
            })
    void aDestinationIsBoundWhereItIsDefined(String name) throws Exception {
        assertThat(server.check("one", "roundTrip", name, "text")).isEqualTo("text true");
    }

    @Test
    void twoApplicationsEachHaveTheirOwnQueueAtOneName() throws Exception {
        server.check("one", "send", "java:app/jms/own", "first");
        server.check("two", "send", "java:app/jms/own", "second");

        assertThat(server.check("two", "drain", "java:app/jms/own", "")).isEqualTo("[second]");
        assertThat(server.check("one", "drain", "java:app/jms/own", "")).isEqualTo("[first]");
    }

    @ParameterizedTest
    @CsvSource({
        "java:/JmsXA, []",
        "java:jboss/DefaultJMSConnectionFactory, []",
        "java:comp/DefaultJMSConnectionFactory, []",
        "java:app/jms/factory, []",
        "java:app/jms/describedFactory, []",
        "java:module/jms/untransacted, [sent]",
        "java:/ConnectionFactory, [sent]"
    })
    void aFactoryEnlistsOrDoesNot(String factory, String afterRollback) throws Exception {
        assertThat(server.check("one", "rollBack", factory, "")).isEqualTo(afterRollback);
    }

    @ParameterizedTest
    @CsvSource({
        "xaCast, [committed]",
        "listen, Invoice[number=text]",
        "duplicate, [first]",
        "schedule, text true",
        "wildcard, price"
    })
    void aFeatureWorks(String feature, String seen) throws Exception {
        assertThat(server.check("one", feature, "", "text")).isEqualTo(seen);
    }

    @Test
    void aWebModuleReadsAnObjectOfItsEjbJar() throws Exception {
        assertThat(server.check("two", "listen", "", "7")).isEqualTo("Invoice[number=7]");
    }

    @ParameterizedTest
    @CsvSource({"java:app/jms/inbox, OnDefinition", "java:/queue/beside, OnFileBeside"})
    void aBeanGetsItsMessages(String destination, String bean) throws Exception {
        server.check("one", "send", destination, "text");

        server.awaitOutput("Bean " + bean + " got text");
    }

    @ParameterizedTest
    @ValueSource(strings = {"one", "two"})
    void aBeanReadsAnObjectOfTheApplicationsOwn(String application) throws Exception {
        server.check(application, "sendOwn", "java:app/jms/inbox", application);

        server.awaitOutput("Bean OnDefinition got Invoice[number=" + application + "]");
    }
}
