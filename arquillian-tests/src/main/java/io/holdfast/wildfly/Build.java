package io.holdfast.wildfly;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where Maven has put things. */
final class Build {
    private Build() {}

    /** WildFly as released. It is only ever copied. */
    static Path stockWildFly() {
        return existing(property("holdfast.wildfly"));
    }

    static Path servers() {
        return stockWildFly().resolveSibling("servers");
    }

    static Path adapter() {
        return built("rar/target/holdfast.rar");
    }

    static Path installer() {
        return built("rar/target/install.cli");
    }

    static Path uninstaller() {
        return built("rar/target/uninstall.cli");
    }

    static Path commandLine() {
        return built("cli/target/holdfast-cli.jar");
    }

    static Path sample() {
        return built("ear-sample/ear/target/orders.ear");
    }

    static Path ordersOnDerby() {
        return built("ear-sample/ear/target/orders-on-derby.cli");
    }

    static Path ordersOnPostgres() {
        return built("ear-sample/ear/target/orders-on-postgresql.cli");
    }

    static Path ordersInOneCommit() {
        return built("ear-sample/ear/target/orders-in-one-commit.cli");
    }

    static Path ordersOnDerbyServer() {
        return built("ear-sample/ear/target/orders-on-derby-server.cli");
    }

    static Path derbyJars() {
        return built("ear-sample/ear/target/derby");
    }

    private static Path built(String file) {
        return existing(property("holdfast.root").resolve(file));
    }

    private static Path property(String name) {
        String value = System.getProperty(name);
        if (value == null) {
            throw new IllegalStateException("System property " + name + " is not set; run this through mvn verify");
        }
        return Path.of(value).toAbsolutePath().normalize();
    }

    private static Path existing(Path path) {
        if (!Files.exists(path)) {
            throw new IllegalStateException(path + " is missing; run mvn verify from the project's root");
        }
        return path;
    }
}
