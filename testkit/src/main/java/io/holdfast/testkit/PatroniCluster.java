package io.holdfast.testkit;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two PostgreSQL servers under Patroni, and their etcd, on loopback. The system properties {@code
 * holdfast.test.patroniBin} and {@code holdfast.test.etcdBin} name the programs' folders, if they are not on the
 * {@code PATH}.
 */
public final class PatroniCluster implements AutoCloseable {
    private final ServerFolder place = new ServerFolder("etcd");
    private final Login login = Login.random();
    private final boolean synchronous;
    private final List<PatroniMember> members;
    private volatile @Nullable Process etcd;

    private PatroniCluster(Path patroni, Path postgres, boolean synchronous) {
        this.synchronous = synchronous;
        this.members = Stream.of("one", "two")
                .map(name -> new PatroniMember(name, patroni, postgres, login, place.port(), synchronous))
                .toList();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "patroni-cleanup"));
    }

    /** Skips the calling test, as {@link PostgresServer#startOrSkip} does, where a program is missing. */
    public static PatroniCluster startOrSkip(boolean synchronous) {
        Path patroni = ServerFolder.findOrSkip("patroni", "holdfast.test.patroniBin");
        Path etcd = ServerFolder.findOrSkip("etcd", "holdfast.test.etcdBin");
        PatroniCluster cluster = new PatroniCluster(patroni, PostgresBinaries.findOrSkip(), synchronous);
        cluster.startEtcd(etcd);
        cluster.members.get(0).start("primary");
        cluster.mend();
        return cluster;
    }

    private void startEtcd(Path program) {
        String clients = "http://127.0.0.1:" + place.port();
        String peers = "http://127.0.0.1:" + ServerPorts.claim();
        Process started = place.launch(List.of(
                program.toString(),
                "--name=only",
                "--data-dir=" + place.folder().resolve("data"),
                "--enable-v2=true",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=only=" + peers));
        etcd = started;
        place.awaitReady(started, this::etcdListens);
    }

    private boolean etcdListens() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), place.port())) {
            return socket.isConnected();
        }
    }

    /** Waits until there is one. */
    public PatroniMember primary() {
        return await("a primary")
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .atMost(ServerFolder.TIMEOUT)
                .until(() -> members.stream().filter(PatroniMember::takesWrites).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    public PatroniMember standby() {
        return members.get(1 - members.indexOf(primary()));
    }

    /** Starts the member that is down, and returns once Patroni would fail over to it. */
    public void mend() {
        standby().start(synchronous ? "synchronous" : "replica");
    }

    /** Returns the settings of a store in a new database, with the URL that docs/operations/failover.md gives. */
    public Map<String, String> newStore(String database) throws SQLException {
        primary().run("postgres", "CREATE DATABASE " + database);
        return login.store(
                "jdbc:postgresql://127.0.0.1:%s,127.0.0.1:%s/%s?targetServerType=primary&hostRecheckSeconds=0"
                        .formatted(members.get(0).port(), members.get(1).port(), database));
    }

    @Override
    public void close() {
        members.forEach(PatroniMember::kill);
        ServerFolder.kill(etcd);
        members.forEach(PatroniMember::delete);
        place.delete();
    }
}
