package io.holdfast.internal.cli;

import io.holdfast.internal.journal.Repair;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Text;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Salvages a damaged journal. */
@Command(
        name = "repair",
        description =
                "Copies what can be read of a damaged journal into a new folder, and lists what is lost. The old log stays as it is.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RepairCommand implements Callable<Integer> {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "NEW_FOLDER", description = "A folder that is empty or does not exist.")
    private Path target;

    @Override
    public Integer call() {
        Settings settings = root.settings();
        Path source = settings.journalFolder()
                .or(() -> settings.path(Setting.JOURNAL_DIRECTORY))
                .orElseThrow(() -> new SettingException(
                        "Name the journal with --set storeUrl=journal:DIR or --set journalDirectory=DIR."));
        PrintWriter out = spec.commandLine().getOut();
        Repair.Result result = Repair.run(source, target.toAbsolutePath().normalize(), out::println);
        out.printf(
                "Saved %s and %s to %s. %s%n",
                StatusCommand.count(result.messages(), "message", "messages"),
                StatusCommand.count(result.branches(), "branch", "branches"),
                Text.printable(target.toString()),
                result.losses() == 0 ? "Nothing was lost." : "What is listed above was lost.");
        return result.losses() == 0 ? 0 : HoldfastCommand.LOSSES;
    }
}
