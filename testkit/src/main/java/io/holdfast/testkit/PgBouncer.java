package io.holdfast.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;

/** A transaction pooler before a PostgreSQL server, at its least kind: no session serves two transactions. */
public final class PgBouncer implements AutoCloseable {
    private final Workplace place = new Workplace("pgbouncer");
    private final PostgresServer server;
    private final Process process;

    private PgBouncer(Path program, PostgresServer server) {
        this.server = server;
        Path users = place.write("users", "\"%s\" \"%s\"%n".formatted(server.user(), server.password()));
        Path settings = place.write("pgbouncer.ini", """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = transaction
                server_lifetime = 0
                ignore_startup_parameters = extra_float_digits
                %s
                """.formatted(
                        server.port(), place.port(), users, Workplace.ROOT ? "user = postgres" : ""));
        String probe = before("jdbc:postgresql://127.0.0.1:%d/postgres".formatted(server.port()));
        this.process = place.serve(
                List.of(program.toString(), settings.toString()),
                () -> DriverManager.getConnection(probe, server.user(), server.password()));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "pgbouncer-cleanup"));
    }

    public static PgBouncer startOrSkip(PostgresServer server) {
        Path folder = Workplace.findPrograms(
                        "holdfast.test.pgbouncerBin",
                        List.of(Path.of("/usr/sbin")),
                        candidate -> Files.isExecutable(candidate.resolve("pgbouncer")))
                .orElseGet(() -> Workplace.skip(
                        "PgBouncer was not found; install it, or name its folder with -Dholdfast.test.pgbouncerBin"));
        return new PgBouncer(folder.resolve("pgbouncer"), server);
    }

    /** Returns the URL of the same database through the pooler, where no statement outlives its transaction. */
    public String before(String url) {
        return url.replace(":" + server.port() + "/", ":" + place.port() + "/") + "?prepareThreshold=0";
    }

    @Override
    public synchronized void close() {
        Workplace.kill(process);
        place.delete();
    }
}
