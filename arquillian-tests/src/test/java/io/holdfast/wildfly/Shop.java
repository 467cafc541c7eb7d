package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.wildfly.shop.Orders;
import io.holdfast.wildfly.shop.Payments;
import io.holdfast.wildfly.shop.Scenarios;
import io.holdfast.wildfly.shop.Shipments;
import io.holdfast.wildfly.shop.Steps;
import io.holdfast.wildfly.shop.Till;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** A WildFly with the application in the package {@code shop}, whose rows share a database with Holdfast's store. */
final class Shop implements AutoCloseable {
    static final String PLAIN = "java:/ShopDS";
    static final String XA = "java:/XaShopDS";

    final Installation installation;
    final DatabaseServer database;
    final Tables tables;
    final Tables otherTables;
    private ServerProcess process;

    /** The server is not started yet. The application reaches its database as that user, by the URL that the function makes. */
    Shop(Installation stock, DatabaseServer database, String user, UnaryOperator<String> shopUrl) throws Exception {
        this.installation = stock;
        this.database = database;
        this.tables = withSteps(database);
        this.otherTables = withSteps(database);
        boolean postgres = database instanceof PostgresServer;
        String module = postgres ? "org.postgresql" : "com.mysql";
        String sorters = "org.jboss.jca.adapters.jdbc.extensions.";
        installation.run(Build.installer(), Map.of("holdfast.keepArtemis", "true"));
        Scripts.addDriver(installation, module, postgres ? "org.postgresql.Driver" : "com.mysql.cj.jdbc.Driver");
        String url = shopUrl.apply(tables.url());
        installation.run(
                Scripts.named("shop"),
                Map.of(
                        "db.driver",
                        postgres ? "postgresql" : "mysql",
                        "db.module",
                        module,
                        "db.xaClass",
                        postgres ? "org.postgresql.xa.PGXADataSource" : "com.mysql.cj.jdbc.MysqlXADataSource",
                        "db.sorter",
                        sorters + (postgres ? "postgres.PostgreSQLExceptionSorter" : "mysql.MySQLExceptionSorter"),
                        "shop.url",
                        url,
                        "other.url",
                        otherTables.url(),
                        "store.url",
                        tables.url(),
                        "shop.user",
                        user,
                        "db.user",
                        database.user(),
                        "db.password",
                        database.password()));
        DatabaseUrls.assertExactly(
                installation.standaloneXml(),
                Map.of(
                        "ShopDS/connection-url",
                        url,
                        "LooseDS/connection-url",
                        url,
                        "XaShopDS/URL",
                        url,
                        "OtherDS/connection-url",
                        otherTables.url(),
                        "XaOtherDS/URL",
                        otherTables.url(),
                        "holdfast/storeUrl",
                        tables.url()));
    }

    private static Tables withSteps(DatabaseServer database) {
        Tables tables = new Tables(database, database.createDatabase());
        database.execute(tables.url(), "CREATE TABLE steps (tag VARCHAR(200), step INTEGER)");
        return tables;
    }

    void deployOrders() throws IOException {
        deploy(orders());
    }

    void deployOrdersAndScenarios() throws IOException {
        deploy(orders().addPackage(Scenarios.class.getPackage())
                .addAsResource(new StringAsset("""
        <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
          <persistence-unit name="shop"><jta-data-source>java:/ShopDS</jta-data-source></persistence-unit>
        </persistence>"""), "META-INF/persistence.xml"));
    }

    private static WebArchive orders() {
        return Archives.only("shop.war", Orders.class, Till.class, Payments.class, Shipments.class, Steps.class);
    }

    private void deploy(WebArchive archive) throws IOException {
        installation.deployAtBoot(Archives.export(archive, installation.home()));
    }

    /** Starts the server anew. An empty {@code joined} leaves messaging to XA. */
    void start(String dataSource, String joined, String... javaOptions) throws Exception {
        List<String> options = new ArrayList<>(installation.javaOptions());
        options.addAll(Installation.QUICK_RECOVERY);
        options.addAll(List.of(javaOptions));
        startWith(options, dataSource, joined);
    }

    void startWith(List<String> javaOptions, String dataSource, String joined) throws Exception {
        close();
        process = ServerProcess.launch(
                StandaloneCommandBuilder.of(installation.home())
                        .addJavaOptions(javaOptions)
                        .addJavaOptions("-Dshop.dataSource=" + dataSource, "-Dshop.join=" + joined)
                        .build(),
                installation.home());
        assertThat(Condition.await(
                        Duration.ofMinutes(3),
                        () -> !process.isAlive() || process.output().matches("(?s).*WFLYSRV002[56].*")))
                .isTrue();
        assertThat(process.output()).contains("WFLYSRV0025");
    }

    String output() throws IOException {
        return process.output();
    }

    void kill() throws InterruptedException {
        process.kill();
    }

    Path transactionLog() {
        return installation.home().resolve("standalone/data/tx-object-store");
    }

    /** Returns a node beside the server's. */
    HoldfastConnectionFactory node(boolean canBeMaster) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "storeUrl",
                tables.url(),
                "storeUser",
                database.user(),
                "storePassword",
                database.password(),
                "nodeName",
                "test-" + canBeMaster,
                "canBeMaster",
                Boolean.toString(canBeMaster),
                "maxDeliveries",
                "3",
                "redeliveryDelayMillis",
                "0"));
        return new HoldfastConnectionFactory(settings);
    }

    void place(String tag, int count) throws IOException, InterruptedException {
        Http.post(installation.url("/shop/orders?tag=" + tag + "&count=" + count), "")
                .bodyOfSuccess();
    }

    long shipped() throws IOException, InterruptedException {
        return Long.parseLong(Http.get(installation.url("/shop/orders")).bodyOfSuccess());
    }

    /** See {@link Scenarios}. */
    Http.Reply run(String by, String tag, String steps) throws IOException, InterruptedException {
        return Http.post(installation.url("/shop/run?by=%s&tag=%s&steps=%s".formatted(by, tag, steps)), "");
    }

    int rows(String tag) throws SQLException {
        return tables.count("steps WHERE tag = '" + tag + "'");
    }

    /** Counts the orders that do not have each of their three rows exactly once. */
    int unfinishedOrders() throws SQLException {
        return tables.count(
                "(SELECT tag FROM steps GROUP BY tag HAVING COUNT(*) <> 3 OR COUNT(DISTINCT step) <> 3) unfinished");
    }

    /** Counts all that Holdfast still holds. */
    int waiting() throws SQLException {
        return tables.count(
                "(SELECT 1 AS one FROM HF_MESSAGE UNION ALL SELECT 1 FROM HF_INBOX UNION ALL SELECT 1 FROM HF_BRANCH) waiting");
    }

    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
    }
}
