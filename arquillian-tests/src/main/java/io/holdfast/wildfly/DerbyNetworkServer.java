package io.holdfast.wildfly;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.XAConnection;
import org.apache.derby.jdbc.ClientXADataSource;

/** The failover demo's database: a process on loopback, with a login made for this run. */
final class DerbyNetworkServer implements AutoCloseable {
    static final String STORE = "holdfast";
    static final String ORDERS = "orders";

    private static final String USER = "app";
    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

    private final ServerProcess process;
    private final int port;
    private final String password;

    private DerbyNetworkServer(ServerProcess process, int port, String password) {
        this.process = process;
        this.port = port;
        this.password = password;
    }

    static DerbyNetworkServer start(String name) throws IOException, InterruptedException {
        Path folder = Files.createDirectory(Installation.vacate(name));
        int port = Ports.anyFree().http();
        String password = UUID.randomUUID().toString();
        Files.writeString(folder.resolve("derby.properties"), """
                derby.connection.requireAuthentication=true
                derby.authentication.provider=BUILTIN
                derby.user.%s=%s
                """.formatted(USER, password));
        ServerProcess process = ServerProcess.launch(command(port), folder);
        boolean ready = false;
        try {
            // Its own word, since whatever answers on the port might be another program.
            Condition listens = () -> process.output().contains("ready to accept connections on port " + port);
            ready = Condition.await(START_TIMEOUT, () -> !process.isAlive() || listens.holds()) && listens.holds();
            if (!ready) {
                throw new IOException("Derby did not start:\n" + process.output());
            }
            return new DerbyNetworkServer(process, port, password);
        } finally {
            if (!ready) {
                process.close();
            }
        }
    }

    private static List<String> command(int port) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(Installation.QUICK_START);
        command.addAll(List.of("-cp", Build.derbyJars() + File.separator + "*"));
        command.addAll(List.of("org.apache.derby.drda.NetworkServerControl", "start", "-noSecurityManager"));
        command.addAll(List.of("-h", Ports.HOST, "-p", Integer.toString(port)));
        return command;
    }

    /** Puts a stopped WildFly's store and orders on this server. */
    void serve(Installation installation) throws IOException, InterruptedException {
        installation.run(
                Build.ordersOnDerbyServer(),
                Map.of(
                        "db.host",
                        Ports.HOST,
                        "db.port",
                        Integer.toString(port),
                        "db.user",
                        USER,
                        "db.password",
                        password));
        DatabaseUrls.assertExactly(
                installation.standaloneXml(),
                Map.of(
                        "holdfast/storeUrl",
                        "jdbc:derby://%s:%s/%s;create=true".formatted(Ports.HOST, port, STORE),
                        "OrdersDS/ServerName",
                        Ports.HOST,
                        "OrdersDS/PortNumber",
                        Integer.toString(port),
                        "OrdersDS/DatabaseName",
                        ORDERS,
                        "OrdersDS/CreateDatabase",
                        "create"));
    }

    XAConnection connect(String database) throws SQLException {
        ClientXADataSource source = new ClientXADataSource();
        source.setServerName(Ports.HOST);
        source.setPortNumber(port);
        source.setDatabaseName(database);
        return source.getXAConnection(USER, password);
    }

    @Override
    public void close() {
        process.close();
    }
}
