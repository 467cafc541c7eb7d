package io.holdfast.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One server of a {@link GaleraCluster}, and what can befall it. */
public final class GaleraMember {
    /** Under root, rsync's daemon would turn into nobody, who cannot write the data. */
    private static final String ACCOUNT = "mysql";

    private static final Pattern POSITION = Pattern.compile("Recovered position: (\\S+)");

    /** A dead member is dropped after 2 s rather than 5. Less would drop a live one on a busy machine. */
    private static final String TIMEOUTS = "evs.keepalive_period=PT0.2S;evs.inactive_check_period=PT0.2S;"
            + "evs.suspect_timeout=PT2S;evs.inactive_timeout=PT4S;evs.install_timeout=PT4S;"
            + "evs.join_retrans_period=PT0.2S;gmcast.peer_timeout=PT2S;gmcast.time_wait=PT1S;pc.announce_timeout=PT1S";

    private final ServerFolder place = new ServerFolder("galera");
    private final Path data = place.folder().resolve("data");
    private final int snapshotPort = ServerPorts.claim();
    private final int incrementPort = ServerPorts.claim();
    private final Path server;
    private final Path provider;
    private final Login login;
    private final int groupPort;
    private final List<Integer> groupPorts;
    private volatile @Nullable Process process;
    private boolean isolated;

    GaleraMember(Path server, Path provider, Login login, int groupPort, List<Integer> groupPorts) {
        this.server = server;
        this.provider = provider;
        this.login = login;
        this.groupPort = groupPort;
        this.groupPorts = groupPorts;
        ServerFolder.handOver(place.folder(), ACCOUNT);
        wipe();
    }

    public int port() {
        return place.port();
    }

    /** Returns a URL that leads to this member alone. */
    public String url(String database) {
        return "jdbc:mariadb://127.0.0.1:%s/%s".formatted(port(), database);
    }

    /** Returns the last column of each row, as far as this member has applied the cluster's commits. */
    public List<String> run(String sql) throws SQLException {
        return login.run(url(""), sql);
    }

    public String status(String name) throws SQLException {
        return String.join("", run("SHOW GLOBAL STATUS LIKE '" + name + "'"));
    }

    /** Returns once it has applied all that the cluster has committed. */
    public void catchUp() throws SQLException {
        login.run(url("?sessionVariables=wsrep_sync_wait=1"), "SELECT 1 FROM mysql.db");
    }

    /** Holds back every commit of the others from now on, until the result is closed. Its own clients go on. */
    public AutoCloseable lagBehind(GaleraMember other) throws SQLException {
        other.run("CREATE TABLE IF NOT EXISTS mysql.obstacle (id SERIAL PRIMARY KEY) ENGINE=InnoDB");
        catchUp();
        Connection holder = login.connect(url(""));
        try (Statement statement = holder.createStatement()) {
            // The applier aborts whoever holds a row that it needs, but waits for a locked table.
            statement.execute("LOCK TABLES mysql.obstacle READ");
        }
        other.run("INSERT INTO mysql.obstacle VALUES ()");
        return holder;
    }

    /** Cuts it off from the other members, but not from its clients. */
    public void isolate() throws SQLException {
        run("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'");
        isolated = true;
    }

    /** By {@code kill -9}. */
    public void kill() {
        ServerFolder.kill(process);
        process = null;
        isolated = false;
    }

    /** Kills it and empties its disk. */
    public void wipe() {
        kill();
        ServerFolder.delete(data);
        try {
            ServerFolder.handOver(Files.createDirectory(data), ACCOUNT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a new cluster, from which the others get their data. */
    void found() {
        Path users = place.write("users.sql", """
                CREATE USER '%1$s'@'127.0.0.1' IDENTIFIED BY '%2$s';
                GRANT ALL ON *.* TO '%1$s'@'127.0.0.1';
                """.formatted(login.user(), login.password()));
        ServerFolder.handOver(users, ACCOUNT);
        place.run(command(
                requireNonNull(server.getParent()).resolveSibling("bin").resolve("mariadb-install-db"),
                "--skip-test-db"));
        process = place.launch(serverCommand("--wsrep-new-cluster", "--init-file=" + users));
        awaitInStep(1);
    }

    void rejoin() throws SQLException {
        if (process == null) {
            process = place.launch(Files.exists(data.resolve("ibdata1")) ? serverCommand(position()) : serverCommand());
        } else if (isolated) {
            run("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=0'");
            isolated = false;
        }
    }

    /** As the packaged service does after a crash, so that the member is sent only what it has missed. */
    private String position() {
        String output = place.run(serverCommand("--wsrep-recover"));
        Matcher position = POSITION.matcher(output);
        if (!position.find()) {
            throw new IllegalStateException("The member's last commit was not recovered:\n" + output);
        }
        return "--wsrep-start-position=" + position.group(1);
    }

    void awaitInStep(int size) {
        place.awaitReady(
                requireNonNull(process),
                () -> status("wsrep_local_state_comment").equals("Synced")
                        && status("wsrep_ready").equals("ON")
                        && status("wsrep_cluster_size").equals(Integer.toString(size)));
    }

    void delete() {
        place.delete();
    }

    private List<String> serverCommand(String... more) {
        List<String> command = command(
                server,
                "--bind-address=127.0.0.1",
                "--port=" + port(),
                "--socket=" + place.folder().resolve("socket"),
                "--pid-file=" + place.folder().resolve("pid"),
                "--skip-name-resolve",
                "--binlog-format=ROW",
                "--innodb-autoinc-lock-mode=2",
                "--wsrep-on=ON",
                "--wsrep-provider=" + provider,
                "--wsrep-cluster-name=holdfast" + groupPorts.get(0),
                "--wsrep-cluster-address=gcomm://"
                        + groupPorts.stream().map(port -> "127.0.0.1:" + port).collect(joining(",")),
                "--wsrep-node-name=member" + groupPorts.indexOf(groupPort),
                "--wsrep-node-address=127.0.0.1:" + groupPort,
                "--wsrep-sst-method=rsync",
                "--wsrep-sst-receive-address=127.0.0.1:" + snapshotPort,
                "--wsrep-provider-options=gmcast.listen_addr=tcp://127.0.0.1:%s;ist.recv_addr=127.0.0.1:%s;ist.recv_bind=127.0.0.1:%2$s;gcache.size=32M;%s"
                        .formatted(groupPort, incrementPort, TIMEOUTS));
        command.addAll(List.of(more));
        return command;
    }

    private List<String> command(Path program, String... options) {
        // The log is small because each joiner is sent all of it.
        List<String> command = new ArrayList<>(
                List.of(program.toString(), "--no-defaults", "--datadir=" + data, "--innodb-log-file-size=16M"));
        if (ServerFolder.ROOT) {
            command.add("--user=" + ACCOUNT);
        }
        command.addAll(List.of(options));
        return command;
    }
}
