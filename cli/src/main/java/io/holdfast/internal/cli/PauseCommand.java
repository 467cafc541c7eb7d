package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.DestinationAdmin;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Stops or resumes delivery. */
abstract class PauseCommand extends AdminCommand {
    private final boolean paused;

    @Mixin
    private final DestinationOptions destination = new DestinationOptions();

    @Option(names = "--topic", description = "NAME is a topic, and stands for all its durable subscriptions.")
    private boolean topic;

    private PauseCommand(boolean paused) {
        this.paused = paused;
    }

    @Command(name = "pause", description = "Stops delivery until 'resume', across restarts too. Sends go on.")
    static final class Pause extends PauseCommand {
        Pause() {
            super(true);
        }
    }

    @Command(name = "resume", description = "Lets delivery go on after 'pause'.")
    static final class Resume extends PauseCommand {
        Resume() {
            super(false);
        }
    }

    @Override
    final int run(Administration admin, Output out) {
        DestinationAdmin target = admin.destination(destination.address(topic));
        target.setPaused(paused);
        out.result(Map.of("paused", paused), "%s %s.".formatted(paused ? "Paused" : "Resumed", target));
        return ExitCode.DONE;
    }
}
