package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What a command is given: the root command's options, and the way to the stores that they name. */
@Command
@SuppressWarnings("NullAway.Init") // picocli sets the field.
final class Invocation {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    private HoldfastCommand root() {
        return (HoldfastCommand) spec.root().userObject();
    }

    Output out() {
        return root().output();
    }

    Terminal terminal() {
        return root().terminal();
    }

    GivenSettings settings() {
        return root().settings();
    }

    Administration administration() {
        Administration admin = settings().administration();
        releaseAtCtrlC(admin::releaseLeases);
        return admin;
    }

    /** A node that is no full master only stands in for the servers. */
    static NodeHandle openNode(Settings settings, boolean fullMaster) {
        NodeHandle handle = fullMaster
                ? NodeHandle.open(settings, ThreadScheduler.onDaemonThreads())
                : NodeHandle.openForCommand(settings);
        releaseAtCtrlC(handle::close);
        return handle;
    }

    /** After Ctrl-C a server should not have to wait for a lease to run out. */
    private static void releaseAtCtrlC(Runnable release) {
        Runtime.getRuntime().addShutdownHook(new Thread(release));
    }

    void checkIsPositive(String option, long value) {
        if (value < 1) {
            throw new ParameterException(spec.commandLine(), option + " is " + value + "; it must be 1 or more");
        }
    }
}
