package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.jboss.arquillian.container.test.api.ContainerController;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.Archive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Tests that share one server, because a boot costs more than any of them. They run outside the server, so they can
 * kill it. Each finds it running as master, and uses queues and tags of its own. Arquillian stops it after the last.
 */
@ExtendWith(ArquillianExtension.class)
@RunAsClient
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServerSuite {
    @ArquillianResource
    private ContainerController controller;

    @ArquillianResource
    Deployer deployer;

    Installation installation;
    Server server;
    Probe probe;
    private boolean deployed;

    @Deployment(name = "probe", managed = false, testable = false)
    static Archive<?> probeArchive() {
        return Archives.probe();
    }

    @Deployment(name = "mdbs", managed = false, testable = false)
    static Archive<?> mdbArchive() {
        return Archives.mdbs();
    }

    /** The WildFly of which this suite gets a copy. */
    Path original() throws Exception {
        return Template.installed();
    }

    /** Turns that copy, still stopped, into the server under test. */
    abstract void configure() throws Exception;

    /** Called once, after the first boot. */
    void deploy() throws Exception {
        deployer.deploy("probe");
        probe.createLedger();
        deployer.deploy("mdbs");
    }

    String configuration() {
        return "standalone.xml";
    }

    @BeforeAll
    final void install() throws Exception {
        installation = Installation.copyOf(original(), getClass().getSimpleName(), Ports.anyFree());
        probe = Probe.on(installation);
        configure();
    }

    /** Not part of {@link #install}, which runs before Arquillian has set the fields. */
    @BeforeEach
    final void boot() throws Exception {
        if (server == null) {
            server = new Server(controller, "first", installation, configuration());
            server.start();
            deploy();
            deployed = true;
        }
        // Each later test would otherwise wait out its whole time limit.
        assertThat(deployed)
                .as("the first test's boot and deployments succeeded")
                .isTrue();
        startAsMaster();
    }

    @AfterEach
    final void logHoldsNoSilentFault() throws IOException {
        server.assertLogHoldsNoSilentFault();
    }

    final void startAsMaster() throws IOException {
        server.start();
        probe.awaitRole("MASTER");
    }
}
