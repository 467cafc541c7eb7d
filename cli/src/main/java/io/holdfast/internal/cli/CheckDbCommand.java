package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Tests a user's database, on tables that no store uses. */
@Command(
        name = "check-db",
        description = "Tests the database on scratch tables, which it removes. It leaves any store there alone.")
final class CheckDbCommand implements Callable<Integer> {

    private record Check(String subject, boolean passed, String finding) {}

    @Mixin
    private final Invocation call = new Invocation();

    private final List<Check> done = new ArrayList<>();

    @Override
    public Integer call() {
        Settings given = call.settings().ofOneDatabase();
        JdbcTools.checkOverridesFollowPrefix(given);
        String schema = given.text(Setting.TABLE_PREFIX).replaceFirst("\\w+$", "");
        String prefix = schema + "HFCHK_%.8s_".formatted(UUID.randomUUID()).toUpperCase(Locale.ROOT);
        Settings scratch = given.with(Setting.TABLE_PREFIX, prefix).with(Setting.CREATE_TABLES_ON_STARTUP, "true");
        // Reach the database first, so that a wrong setting is reported once, as by any other command.
        JdbcTools.drop(scratch);
        // A drop beside the creation would miss tables, and could deadlock a Galera cluster.
        CompletableFuture<Boolean> opened = new CompletableFuture<>();
        Thread cleanUpAtCtrlC = new Thread(() -> {
            opened.join();
            JdbcTools.drop(scratch);
        });
        Runtime.getRuntime().addShutdownHook(cleanUpAtCtrlC);
        try (Store store = StoreProvider.storeFor(scratch);
                Store rival = StoreProvider.storeFor(scratch)) {
            DatabaseChecks checks = new DatabaseChecks(store, rival);
            opened.complete(check("dialect", checks::dialect));
            if (opened.join()) {
                check("clock", checks::clock);
                check("fencing", checks::fencing);
                check("two-phase commit", checks::twoPhaseCommit);
                check("large bodies", checks::largeBodies);
                check("look-alike names", checks::lookAlikeNames);
                check("inbox", checks::inbox);
                check("grants", checks::grants);
                check("durability", checks::durability);
            }
        } finally {
            opened.complete(false);
            check("clean-up", () -> cleanUp(scratch));
            Runtime.getRuntime().removeShutdownHook(cleanUpAtCtrlC);
            call.out().result(done, "");
        }
        return done.stream().allMatch(Check::passed) ? ExitCode.DONE : ExitCode.FAILED;
    }

    private static String cleanUp(Settings scratch) {
        JdbcTools.drop(scratch);
        return "the tables " + scratch.text(Setting.TABLE_PREFIX) + "* are gone";
    }

    private boolean check(String subject, Supplier<String> test) {
        boolean passed = false;
        String finding;
        try {
            finding = test.get();
            passed = true;
        } catch (RuntimeException e) {
            finding = requireNonNullElse(e.getMessage(), e.toString());
        }
        call.out().line("%-4s  %-17s %s".formatted(passed ? "ok" : "FAIL", subject + ":", finding));
        done.add(new Check(subject, passed, finding));
        return passed;
    }
}
