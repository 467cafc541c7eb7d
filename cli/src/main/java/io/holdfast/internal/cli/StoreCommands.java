package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.journal.Repair;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.transfer.Export;
import io.holdfast.internal.transfer.Import;
import io.holdfast.internal.transfer.Totals;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that work on a whole store: its lease, its tables, and copies of its contents. */
final class StoreCommands {
    private StoreCommands() {}

    @Command(
            name = "handover",
            description = "Has the master finish its deliveries and leave the lease to another node.")
    static void handOver(@Mixin Invocation call) {
        Output out = call.out();
        try (Administration admin = call.administration()) {
            out.list(
                    admin.handOver(),
                    store -> out.line("Node '%s' is now master of %s, in epoch %s."
                            .formatted(store.master(), store.place(), store.epoch())));
        }
    }

    @Command(name = "export", description = "Writes all that a store holds at one moment to a new file.")
    static int exportFile(
            @Mixin Invocation call,
            @Parameters(paramLabel = "FILE", description = "A file that does not exist.") Path file) {
        Output out = call.out();
        try (Administration admin = call.administration()) {
            Totals totals = Export.run(call.settings().ofOneStore(), file, out.progress());
            out.result(totals, Text.printable("Exported %s to %s.".formatted(Formats.totals(totals), file)));
            List<String> journals = admin.journalsIn(admin.only()).stream()
                    .map(Settings::storeName)
                    .sorted()
                    .toList();
            journals.forEach(journal ->
                    out.warn("A destination has a journal of its own. Export that too, with --store " + journal));
            return journals.isEmpty() ? ExitCode.DONE : ExitCode.PARTLY_DONE;
        }
    }

    @Command(
            name = "import",
            description =
                    "Adds what an export holds to a store. If it is cut short, run it again: nothing is added twice.")
    static void importFile(
            @Mixin Invocation call,
            @Parameters(paramLabel = "FILE", description = "A file that 'export' has written.") Path file) {
        try (Administration admin = call.administration()) {
            Import.Result result = Import.run(admin, file, call.out().progress());
            long before = result.importedBefore();
            String earlier = before == 0 ? "" : " An earlier run had added %s of the messages.".formatted(before);
            call.out().result(result, "Imported %s.%s".formatted(Formats.totals(result.totals()), earlier));
        }
    }

    @Command(
            name = "schema",
            description = "Prints the DDL of the tables. With --set dialect=NAME it needs no connection.")
    static void schema(
            @Mixin Invocation call,
            @Option(
                            names = "--statements",
                            description = "Prints the statements that a node runs instead, with their names.")
                    boolean statements,
            @Option(names = "--upgrade", description = "Prints only the DDL that the tables of release 1.0.0 lack.")
                    boolean upgrade) {
        if (statements && upgrade) {
            throw Refusal.wrong("Give --statements or --upgrade, but not both.");
        }
        Settings settings = call.settings().ofOneDatabase();
        String sql = statements
                ? JdbcTools.statements(settings)
                : upgrade ? JdbcTools.upgrade(settings) : JdbcTools.schema(settings);
        call.out().result(Map.of("sql", sql), sql);
    }

    @Command(
            name = "repair",
            description =
                    "Copies what can be read of a damaged journal into a new folder, and lists what is lost. The old log stays as it is.")
    static int repair(
            @Mixin Invocation call,
            @Parameters(paramLabel = "NEW_FOLDER", description = "A folder that is empty or does not exist.")
                    Path target) {
        Output out = call.out();
        Settings settings = call.settings().ofOneStore();
        Path source = settings.journalFolder()
                .or(() -> settings.path(Setting.JOURNAL_DIRECTORY))
                .orElseThrow(() -> new SettingException(
                        "Name the journal with --set storeUrl=journal:DIR or --set journalDirectory=DIR."));
        record Repaired(long messages, long branches, List<String> findings) {}
        List<String> findings = new ArrayList<>();
        Repair.Result result =
                Repair.run(source, target.toAbsolutePath().normalize(), out.json() ? findings::add : out::line);
        String saved = Formats.messages(result.messages()) + " and " + Formats.branches(result.branches());
        String losses = result.losses() == 0 ? "Nothing was lost." : "What is listed above was lost.";
        out.result(
                new Repaired(result.messages(), result.branches(), findings),
                "Saved %s to %s. %s".formatted(saved, Text.printable(target.toString()), losses));
        return result.losses() == 0 ? ExitCode.DONE : ExitCode.LOSSES;
    }
}
