package io.holdfast.internal.cli;

import java.util.Map;
import picocli.CommandLine.Command;

/** Prints a script for a shell. */
@Command(
        name = "completion",
        description = "Prints a completion script for bash and zsh: source <(holdfast completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Output out) {
        String script = picocli.AutoComplete.bash("holdfast", spec().root().commandLine());
        out.result(Map.of("script", script), script);
        return ExitCode.DONE;
    }
}
