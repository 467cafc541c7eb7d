package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.store.Text;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Lets a user prove their own database, on tables that no store uses. */
@Command(
        name = "check-db",
        description = "Tests the database on scratch tables, which it removes. It leaves any store there alone.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckDbCommand implements Callable<Integer> {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    private boolean failed;

    @Override
    public Integer call() {
        Settings given = root.databaseSettings();
        JdbcTools.checkOverridesFollowPrefix(given);
        String schema = given.text(Setting.TABLE_PREFIX).replaceFirst("\\w+$", "");
        String prefix = schema + "HFCHK_%.8s_".formatted(UUID.randomUUID()).toUpperCase(Locale.ROOT);
        Settings scratch = given.with(Setting.TABLE_PREFIX, prefix).with(Setting.CREATE_TABLES_ON_STARTUP, "true");
        // Reaches the database first, so that a wrong setting is told once, as by any other command.
        JdbcTools.drop(scratch);
        Thread cleanUpAtCtrlC = new Thread(() -> JdbcTools.drop(scratch));
        Runtime.getRuntime().addShutdownHook(cleanUpAtCtrlC);
        try (Store store = StoreProvider.storeFor(scratch);
                Store rival = StoreProvider.storeFor(scratch)) {
            DatabaseChecks checks = new DatabaseChecks(store, rival);
            if (verdict("dialect", checks::dialect)) {
                verdict("clock", checks::clock);
                verdict("fencing", checks::fencing);
                verdict("two-phase commit", checks::twoPhaseCommit);
                verdict("large bodies", checks::largeBodies);
                verdict("look-alike names", checks::lookAlikeNames);
                verdict("inbox", checks::inbox);
                verdict("durability", checks::durability);
            }
        } finally {
            verdict("clean-up", () -> cleanUp(scratch));
            Runtime.getRuntime().removeShutdownHook(cleanUpAtCtrlC);
        }
        return failed ? HoldfastCommand.FAILED : 0;
    }

    private static String cleanUp(Settings scratch) {
        JdbcTools.drop(scratch);
        return "the tables " + scratch.text(Setting.TABLE_PREFIX) + "* are gone";
    }

    private boolean verdict(String subject, Supplier<String> check) {
        boolean passed = false;
        String finding;
        try {
            finding = check.get();
            passed = true;
        } catch (RuntimeException e) {
            finding = requireNonNullElse(e.getMessage(), e.toString());
        }
        spec.commandLine()
                .getOut()
                .printf("%-4s  %-17s %s%n", passed ? "ok" : "FAIL", subject + ":", Text.printable(finding));
        failed |= !passed;
        return passed;
    }
}
