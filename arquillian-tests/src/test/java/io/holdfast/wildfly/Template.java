package io.holdfast.wildfly;

import java.nio.file.Path;

/** A stopped WildFly after install.cli and probe.cli. Each script boots an embedded server, so suites copy this one. */
final class Template {
    private static Path home;

    private Template() {}

    static synchronized Path installed() throws Exception {
        if (home == null) {
            Installation installation =
                    Installation.stock("template-" + System.getProperty("holdfast.fork"), Ports.anyFree());
            installation.run(Build.installer());
            installation.run(Scripts.named("probe"));
            home = installation.home();
        }
        return home;
    }
}
