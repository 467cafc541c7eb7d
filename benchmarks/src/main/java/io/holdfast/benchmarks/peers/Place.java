package io.holdfast.benchmarks.peers;

import io.holdfast.benchmarks.Product;
import java.nio.file.Path;
import java.util.Optional;

/** A kind of store. */
enum Place {
    POSTGRESQL,
    FILE,
    DERBY,
    MYSQL,
    SQLITE;

    /** Returns the server that it needs. */
    Optional<Product> product() {
        return switch (this) {
            case POSTGRESQL -> Optional.of(Product.POSTGRESQL);
            case MYSQL -> Optional.of(Product.MYSQL);
            case FILE, DERBY, SQLITE -> Optional.empty();
        };
    }

    /** For one that needs no server. */
    String urlIn(Path folder) {
        return switch (this) {
            case DERBY -> "jdbc:derby:" + folder.resolve("derby") + ";create=true";
            case SQLITE -> "jdbc:sqlite:" + folder.resolve("sqlite.db");
            default -> "journal:" + folder.resolve("journal");
        };
    }

    /** The peers do not run on SQLite. */
    Place ofPeers() {
        return this == SQLITE ? DERBY : this;
    }

    boolean runs(Workload workload) {
        return switch (this) {
            case POSTGRESQL, FILE -> true;
            case DERBY, MYSQL -> workload != Workload.SEND1 && workload != Workload.DRAIN;
            case SQLITE -> workload == Workload.SEND32;
        };
    }
}
