package io.holdfast.wildfly;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A WildFly with the sample on it, which a demo starts and stops. */
final class DemoServer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final Installation installation;
    private final List<String> javaOptions;
    private @Nullable ServerProcess process;

    DemoServer(Installation installation, List<String> javaOptions) {
        this.installation = installation;
        this.javaOptions = javaOptions;
    }

    Sample sample() {
        return Sample.on(installation);
    }

    void startAs(String role) throws IOException, InterruptedException {
        process = ServerProcess.launch(installation, javaOptions);
        awaitRole(role);
    }

    void awaitRole(String role) throws IOException, InterruptedException {
        Condition hopeless = () -> !isAlive() || installation.failedToDeploy(Build.sample());
        if (!Condition.await(TIMEOUT, () -> hopeless.holds() || sample().hasRole(role)) || hopeless.holds()) {
            throw new IllegalStateException("The sample did not come up as " + role + "; see " + installation.log());
        }
    }

    boolean isAlive() {
        return process != null && process.isAlive();
    }

    void awaitExit() throws InterruptedException {
        if (process != null) {
            process.awaitExit();
        }
    }

    void kill() throws InterruptedException {
        if (process != null) {
            process.kill();
        }
    }

    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
    }
}
