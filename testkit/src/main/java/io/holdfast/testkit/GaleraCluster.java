package io.holdfast.testkit;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three MariaDB servers under Galera, on loopback. The system properties {@code holdfast.test.mariadbBin} and {@code
 * holdfast.test.galeraLib} name the folders of {@code mariadbd} and {@code libgalera_smm.so}, if they are not Debian's.
 */
public final class GaleraCluster implements AutoCloseable {
    private static final String PROVIDER = "libgalera_smm.so";

    private final Login login = Login.random();
    private final List<GaleraMember> members;
    private int databases;

    private GaleraCluster(Path server, Path provider) {
        List<Integer> groupPorts = Stream.generate(ServerPorts::claim).limit(3).toList();
        this.members = groupPorts.stream()
                .map(port -> new GaleraMember(server, provider, login, port, groupPorts))
                .toList();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "galera-cleanup"));
    }

    /** Skips the calling test, as {@link PostgresServer#startOrSkip} does, where a program is missing. */
    public static GaleraCluster startOrSkip() throws SQLException {
        Path server = ServerFolder.findOrSkip("mariadbd", "holdfast.test.mariadbBin", Path.of("/usr/sbin"));
        Path provider = ServerFolder.findPrograms(
                        "holdfast.test.galeraLib",
                        List.of(Path.of("/usr/lib/galera"), Path.of("/usr/lib64/galera-4")),
                        folder -> Files.exists(folder.resolve(PROVIDER)))
                .orElseGet(() -> ServerFolder.skip(PROVIDER
                        + " was not found; install galera-4, or name its folder with -Dholdfast.test.galeraLib"))
                .resolve(PROVIDER);
        if (ServerFolder.onPath().noneMatch(folder -> Files.isExecutable(folder.resolve("rsync")))) {
            ServerFolder.skip("rsync, which fills a Galera member, is not on the PATH; install it");
        }
        GaleraCluster cluster = new GaleraCluster(server, provider);
        cluster.member(0).found();
        cluster.mend();
        return cluster;
    }

    public GaleraMember member(int index) {
        return members.get(index);
    }

    public List<GaleraMember> members() {
        return members;
    }

    /** Starts or reconnects each member that needs it, and returns once all three are in step. */
    public void mend() throws SQLException {
        for (GaleraMember member : members) {
            member.rejoin();
        }
        members.forEach(member -> member.awaitInStep(members.size()));
    }

    /** Creates an empty database on every member, and returns its name. */
    public String createDatabase() throws SQLException {
        String name = "test" + ++databases;
        member(0).run("CREATE DATABASE " + name);
        for (GaleraMember member : members) {
            member.catchUp();
        }
        return name;
    }

    /** Returns the URL that docs/operations/failover.md gives, with these ports in this order. */
    public static String url(String database, int... ports) {
        return "jdbc:mariadb:sequential://%s/%s?galeraAllowedState=4&retriesAllDown=3&deniedListTimeout=1000"
                .formatted(
                        IntStream.of(ports)
                                .mapToObj(port -> "127.0.0.1:" + port)
                                .collect(joining(",")),
                        database);
    }

    /** Returns the settings of a store at that URL. */
    public Map<String, String> store(String url) {
        return login.store(url);
    }

    @Override
    public void close() {
        members.forEach(GaleraMember::kill);
        members.forEach(GaleraMember::delete);
    }
}
