package io.holdfast.benchmarks.peers;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** One cell's empty store, and a folder for its files. The login is empty where there is no server. */
record Site(String url, String user, String password, Path folder) {
    private static final int POOL_SIZE = 50;

    /** MySQL alone would encrypt on loopback. */
    static Site on(DatabaseServer server, Path folder) {
        String url = server.createDatabase();
        return new Site(
                url.startsWith("jdbc:mysql:") ? url + "?sslMode=DISABLED&allowPublicKeyRetrieval=true" : url,
                server.user(),
                server.password(),
                folder);
    }

    /** For Holdfast alone, which keeps no files beside a server. */
    static Site on(DatabaseServer server) {
        return on(server, Path.of(""));
    }

    Site through(int serverPort, FaultProxy proxy) {
        return new Site(url.replace(":" + serverPort + "/", ":" + proxy.port() + "/"), user, password, folder);
    }

    java.sql.Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, password);
    }

    long number(String query) throws SQLException {
        try (java.sql.Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }

    Properties holdfastSettings(String nodeName) {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", url, "storeUser", user, "storePassword", password, "nodeName", nodeName));
        return settings;
    }

    boolean isFile() {
        return url.startsWith("journal:");
    }

    /** With each driver's options for batches and prepared statements. */
    HikariDataSource pool() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(POOL_SIZE);
        config.setMinimumIdle(1);
        if (!user.isEmpty()) {
            config.setUsername(user);
            config.setPassword(password);
        }
        if (url.startsWith("jdbc:postgresql:")) {
            config.addDataSourceProperty("reWriteBatchedInserts", "true");
        } else if (url.startsWith("jdbc:sqlite:")) {
            config.addDataSourceProperty("journal_mode", "WAL");
            config.addDataSourceProperty("synchronous", "FULL");
        } else if (url.startsWith("jdbc:mysql:")) {
            config.addDataSourceProperty("prepStmtCacheSize", "100");
            config.addDataSourceProperty("prepStmtCacheSqlLimit", "8000");
            Stream.of("rewriteBatchedStatements", "useLocalSessionState", "useServerPrepStmts", "cachePrepStmts")
                    .forEach(option -> config.addDataSourceProperty(option, "true"));
        }
        return new HikariDataSource(config);
    }
}
