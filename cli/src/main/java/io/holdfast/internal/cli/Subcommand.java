package io.holdfast.internal.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What every command has. */
@SuppressWarnings("NullAway.Init") // picocli sets the field.
abstract class Subcommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    /** Returns the exit code. */
    abstract int run(Output out) throws Exception;

    @Override
    public final Integer call() throws Exception {
        return run(root().output());
    }

    final HoldfastCommand root() {
        return (HoldfastCommand) spec.root().userObject();
    }

    final CommandSpec spec() {
        return spec;
    }

    final void checkIsPositive(String option, long value) {
        if (value < 1) {
            throw new ParameterException(spec.commandLine(), option + " is " + value + "; it must be 1 or more");
        }
    }
}
