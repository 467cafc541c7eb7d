package io.holdfast.wildfly;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.PostgresServer;
import java.nio.file.Path;
import java.util.Map;

/** Runs the CLI scripts in src/test/resources/cli. */
final class Scripts {
    private Scripts() {}

    static Path named(String name) throws Exception {
        return Path.of(Scripts.class.getResource("/cli/" + name + ".cli").toURI());
    }

    static Path jarOf(String className) throws Exception {
        return Path.of(Class.forName(className)
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    }

    static void addDriver(Installation installation, String module, String driverClass) throws Exception {
        installation.run(
                named("driver"),
                Map.of("driver.module", module, "driver.jar", jarOf(driverClass).toString()));
    }

    static String addPostgresDataSources(Installation installation, PostgresServer postgres) throws Exception {
        addDriver(installation, "org.postgresql", "org.postgresql.Driver");
        return addDataSources(installation, "postgresql-data-sources", postgres);
    }

    static String addMySqlDataSources(Installation installation, MySqlServer mysql) throws Exception {
        addDriver(installation, "com.mysql", "com.mysql.cj.jdbc.Driver");
        return addDataSources(installation, "mysql-data-sources", mysql);
    }

    /** Gives the store and the application a new database each. Returns the store's URL. */
    private static String addDataSources(Installation installation, String script, DatabaseServer database)
            throws Exception {
        return addDataSources(installation, script, database, database.createDatabase(), database.createDatabase());
    }

    static String addDataSources(
            Installation installation, String script, DatabaseServer database, String storeUrl, String ordersUrl)
            throws Exception {
        installation.run(
                named(script),
                Map.of(
                        "store.url",
                        storeUrl,
                        "orders.url",
                        ordersUrl,
                        "db.user",
                        database.user(),
                        "db.password",
                        database.password()));
        DatabaseUrls.assertExactly(
                installation.standaloneXml(), Map.of("StoreDS/connection-url", storeUrl, "OrdersDS/URL", ordersUrl));
        return storeUrl;
    }

    /** Gives the store a new database, which the adapter reaches by itself, and lays the dialect into the adapter. */
    static void setPostgresStoreUrl(Installation installation, PostgresServer postgres, Path dialect) throws Exception {
        addDriver(installation, "org.postgresql", "org.postgresql.Driver");
        String storeUrl = postgres.createDatabase();
        installation.run(
                named("postgresql-store-url"),
                Map.of(
                        "store.url",
                        storeUrl,
                        "db.user",
                        postgres.user(),
                        "db.password",
                        postgres.password(),
                        "dialect.jar",
                        dialect.toString()));
        DatabaseUrls.assertExactly(installation.standaloneXml(), Map.of("holdfast/storeUrl", storeUrl));
    }
}
