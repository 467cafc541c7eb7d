package io.holdfast.benchmarks;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.PostgresServer;

/** A database server that the benchmarks can start. */
public enum Product {
    POSTGRESQL,
    MYSQL,
    MARIADB;

    public DatabaseServer start() {
        return switch (this) {
            case POSTGRESQL -> PostgresServer.startOrSkip();
            case MYSQL -> MySqlServer.startMySqlOrSkip();
            case MARIADB -> MySqlServer.startMariaDbOrSkip();
        };
    }

    /** The URL's options that send each statement as plain text, so that a proxy can pick one out. */
    public String clearText() {
        return switch (this) {
            case POSTGRESQL -> "?sslmode=disable&prepareThreshold=0";
            case MYSQL -> "?sslMode=DISABLED&allowPublicKeyRetrieval=true&useServerPrepStmts=false";
            case MARIADB -> "?sslMode=disable";
        };
    }
}
