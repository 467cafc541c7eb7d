package io.holdfast.testkit;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One PostgreSQL server of a {@link PatroniCluster}, with the Patroni that runs it. */
public final class PatroniMember {
    private static final String ACCOUNT = "postgres";
    private static final int REST_TIMEOUT_MILLIS = 5000;

    // The largest lag allowed is huge, so that a standby that has been held back is promoted all the same.
    private static final String CONFIGURATION = """
            scope: holdfast
            name: %1$s
            restapi: {listen: "127.0.0.1:%2$s", connect_address: "127.0.0.1:%2$s"}
            etcd: {host: "127.0.0.1:%3$s"}
            watchdog: {mode: "off"}
            bootstrap:
              dcs:
                ttl: 20
                loop_wait: 2
                retry_timeout: 5
                maximum_lag_on_failover: 1073741824
                synchronous_mode: %4$b
                postgresql: {use_pg_rewind: true}
              initdb: [{encoding: UTF8}, {locale: C}, no-sync]
            postgresql:
              listen: "127.0.0.1:%5$s"
              connect_address: "127.0.0.1:%5$s"
              bin_dir: "%6$s"
              data_dir: "%7$s/data"
              pgpass: "%7$s/pgpass"
              authentication:
                superuser: {username: "%8$s", password: "%9$s"}
                replication: {username: replicator, password: "%9$s"}
              basebackup: [{checkpoint: fast}]
              parameters: {unix_socket_directories: "%7$s"}
              pg_hba:
                - host all all 127.0.0.1/32 scram-sha-256
                - host replication replicator 127.0.0.1/32 scram-sha-256
            """;

    private final ServerFolder place = new ServerFolder("patroni");
    private final int restPort = ServerPorts.claim();
    private final List<String> command =
            new ArrayList<>(ServerFolder.ROOT ? List.of("runuser", "-u", ACCOUNT, "--") : List.of());
    private final Login login;
    private volatile @Nullable Process process;

    PatroniMember(String name, Path patroni, Path postgres, Login login, int etcdPort, boolean synchronous) {
        this.login = login;
        Path file = place.write(
                "patroni.yml",
                CONFIGURATION.formatted(
                        name,
                        restPort,
                        etcdPort,
                        synchronous,
                        place.port(),
                        postgres,
                        place.folder(),
                        login.user(),
                        login.password()));
        ServerFolder.handOver(place.folder(), ACCOUNT);
        ServerFolder.handOver(file, ACCOUNT);
        command.addAll(List.of(patroni.toString(), file.toString()));
    }

    int port() {
        return place.port();
    }

    /** Returns the last column of each row. */
    public List<String> run(String database, String sql) throws SQLException {
        return login.run("jdbc:postgresql://127.0.0.1:%s/%s".formatted(port(), database), sql);
    }

    boolean takesWrites() {
        try {
            return run("postgres", "SELECT pg_is_in_recovery()").equals(List.of("f"));
        } catch (SQLException down) {
            return false;
        }
    }

    /** Returns once Patroni's health check of that name passes. */
    void start(String role) {
        Process running = process == null ? place.launch(command) : process;
        process = running;
        place.awaitReady(running, () -> is(role));
    }

    private boolean is(String role) throws IOException {
        HttpURLConnection check = (HttpURLConnection) URI.create("http://127.0.0.1:%s/%s".formatted(restPort, role))
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        try {
            check.setReadTimeout(REST_TIMEOUT_MILLIS);
            return check.getResponseCode() == HttpURLConnection.HTTP_OK;
        } finally {
            check.disconnect();
        }
    }

    /** For a primary: freezes the process that sends its log, so that the standby gets nothing more. */
    public void holdBackStandby() throws SQLException {
        String sender = run("postgres", "SELECT pid FROM pg_stat_replication").get(0);
        place.run(List.of("sh", "-c", "kill -s STOP \"$0\"", sender));
    }

    /** Ends Patroni and every process of its server by {@code kill -9}, as the loss of the machine would. */
    public synchronized void kill() {
        // Patroni first, or it would start the server again. It has detached the server from itself.
        ServerFolder.kill(process);
        process = null;
        postmaster().ifPresent(server -> {
            List<ProcessHandle> backends = server.descendants().toList();
            ServerFolder.killTree(server);
            // A process that has ended has no command, even while nobody has reaped it.
            await().pollInSameThread()
                    .atMost(ServerFolder.TIMEOUT)
                    .until(() -> server.info().command().isEmpty()
                            && backends.stream()
                                    .allMatch(one -> one.info().command().isEmpty()));
        });
    }

    /** Removes the file, so that a number that has gone to another process is never used. */
    private Optional<ProcessHandle> postmaster() {
        Path file = place.folder().resolve("data/postmaster.pid");
        try {
            Optional<String> pid = Files.readAllLines(file).stream().findFirst();
            Files.delete(file);
            return pid.map(Long::parseLong).flatMap(ProcessHandle::of);
        } catch (NoSuchFileException stopped) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void delete() {
        place.delete();
    }
}
