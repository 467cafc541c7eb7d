package io.holdfast.wildfly;

import java.nio.file.Path;
import java.util.Map;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;

/** The adapter inside the application's .ear, on a server that has no other copy of it. */
abstract class AdapterInEarContract extends MessagingContract {
    @Deployment(name = "ear", managed = false, testable = false)
    static Archive<?> ear() {
        return Archives.earWithAdapter();
    }

    abstract void addDatabases() throws Exception;

    @Override
    final Path original() {
        return Build.stockWildFly();
    }

    @Override
    final void configure() throws Exception {
        installation.run(Build.installer(), Map.of("holdfast.archive", "app.ear#holdfast.rar"));
        installation.run(Scripts.named("probe"));
        addDatabases();
    }

    @Override
    final void deploy() throws Exception {
        deployer.deploy("ear");
        probe.createLedger();
    }
}
