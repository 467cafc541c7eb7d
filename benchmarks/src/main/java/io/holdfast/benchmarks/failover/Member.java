package io.holdfast.benchmarks.failover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One node of the cluster: its process, which may be started again, and any proxy of its own to the database. */
final class Member implements AutoCloseable {
    private final String name;
    private final Map<String, String> settings;
    private final @Nullable FaultProxy proxy;
    private final Path log;
    private final BiConsumer<Member, Event> listener;
    private volatile @Nullable Process process;
    private volatile String role = "";
    private CompletableFuture<Void> heard = CompletableFuture.completedFuture(null);
    private int runs;

    Member(
            String name,
            Map<String, String> settings,
            @Nullable FaultProxy proxy,
            Path log,
            BiConsumer<Member, Event> listener) {
        this.name = name;
        this.settings = settings;
        this.proxy = proxy;
        this.log = log;
        this.listener = listener;
        // A frozen process would not notice that its parent has gone.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    FaultProxy proxy() {
        return requireNonNull(proxy);
    }

    String name() {
        return name;
    }

    Path log() {
        return log;
    }

    /** Throws if the process has ended by itself. */
    boolean has(String wanted) {
        if (!running().isAlive()) {
            throw new IllegalStateException("Node %s has failed; see %s".formatted(name, log));
        }
        return role.equals(wanted);
    }

    boolean isMaster() {
        return role.equals("MASTER");
    }

    void start() throws IOException {
        List<String> arguments = new ArrayList<>(List.of(name + ++runs, "nodeName=" + name));
        settings.forEach((key, value) -> arguments.add(key + "=" + value));
        role = "";
        Process started = new ProcessBuilder(Jvm.command(NodeProgram.class.getName(), arguments))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        process = started;
        heard = CompletableFuture.runAsync(
                () -> started.inputReader(UTF_8).lines().map(Event::parse).forEach(this::hear),
                task -> new Thread(task, "events-of-" + name).start());
    }

    private void hear(Event event) {
        if (event.type() == Event.Type.ROLE) {
            role = event.subject();
        }
        listener.accept(this, event);
    }

    /** Ends its senders, and the second time its relays. */
    void windDown() throws IOException {
        running().getOutputStream().write('\n');
        running().getOutputStream().flush();
    }

    /** By {@code kill}, since {@link Process#destroy} would drop the lines that are still in the pipe. */
    void signal(String signal) throws IOException, InterruptedException {
        String pid = Long.toString(running().pid());
        if (new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid)
                        .start()
                        .waitFor()
                != 0) {
            throw new IllegalStateException("Node %s had ended before SIG%s; see %s".formatted(name, signal, log));
        }
    }

    void awaitExit() {
        heard.orTimeout(1, TimeUnit.MINUTES).join();
    }

    private Process running() {
        return requireNonNull(process);
    }

    @Override
    public void close() {
        Process last = process;
        if (last != null) {
            last.toHandle().destroyForcibly();
        }
        if (proxy != null) {
            proxy.close();
        }
    }
}
