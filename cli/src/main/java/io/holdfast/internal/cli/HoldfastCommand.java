package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.client.MetaData;
import io.holdfast.internal.node.HostName;
import io.holdfast.internal.node.NodeShare;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Text;
import io.holdfast.internal.work.ThreadScheduler;
import jakarta.jms.InvalidDestinationException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The root command: the options that name the store, and the way that failures are told. */
@Command(
        name = "holdfast",
        description = "Looks at a Holdfast store, and sends and receives messages.",
        subcommands = {
            StatusCommand.class,
            SendCommand.class,
            ReceiveCommand.class,
            XaCommand.class,
            SchemaCommand.class,
            CheckDbCommand.class,
            RepairCommand.class,
            RelocateCommand.class,
            RetireCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = HoldfastCommand.Version.class,
        scope = ScopeType.INHERIT,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done.",
            "1:The store failed or could not be reached, or a check failed.",
            "2:The command or a setting is wrong.",
            "3:Another node is master.",
            "4:A repair is done, and something was lost."
        })
final class HoldfastCommand {
    static final int FAILED = 1;
    private static final int WRONG_INPUT = 2;
    private static final int NOT_MASTER = 3;
    static final int LOSSES = 4;

    private final Set<String> assignments = new LinkedHashSet<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "A properties file of settings.")
    private @Nullable Path config;

    @Option(
            names = "--store",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "One of several stores, for a command that works on one.")
    private @Nullable String store;

    private final Set<Path> driverJars = new LinkedHashSet<>();

    @Option(
            names = "--driver",
            paramLabel = "JAR",
            scope = ScopeType.INHERIT,
            description = "A jar with a JDBC driver or a dialect. Repeat it for each jar that those need.")
    void addDrivers(List<Path> jars) {
        driverJars.addAll(jars);
    }

    /** A setter, since a field would keep only those given after the subcommand's name. */
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            scope = ScopeType.INHERIT,
            description = "A setting, such as storeUrl=jdbc:postgresql://localhost/shop. It wins over --config.")
    void assign(List<String> given) {
        assignments.addAll(given);
    }

    static int run(PrintWriter out, PrintWriter err, String... args) {
        if (Stream.of(args).anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
            err.println(
                    "holdfast: An argument holds bytes that this locale cannot read. Use a UTF-8 one, such as LC_ALL=C.UTF-8.");
            return WRONG_INPUT;
        }
        HoldfastCommand root = new HoldfastCommand();
        return new CommandLine(root)
                .setExecutionStrategy(parsed -> DriverJars.within(root.driverJars, parsed))
                .setOut(out)
                .setErr(err)
                // A message's text may start with @ or a dash, or be the name of a command.
                .setExpandAtFiles(false)
                .setAllowOptionsAsOptionParameters(true)
                .setAllowSubcommandsAsOptionParameters(true)
                .setParameterExceptionHandler(HoldfastCommand::reportUsage)
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
                .execute(args);
    }

    private static int reportUsage(ParameterException failure, String[] args) {
        CommandLine command = failure.getCommandLine();
        // A setting that lacks its --set is echoed as an unknown argument.
        String message = String.valueOf(failure.getMessage()).replaceAll("(?is)(password=).*", "$1...");
        command.getErr().println("holdfast: " + Text.printable(message));
        command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return WRONG_INPUT;
    }

    private static int report(Exception failure, PrintWriter err) {
        err.println("holdfast: " + Text.printable(requireNonNullElse(failure.getMessage(), failure.toString())));
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SettingException || cause instanceof InvalidDestinationException) {
                return WRONG_INPUT;
            }
            if (cause instanceof StoreException store) {
                return switch (store.kind()) {
                    case NOT_MASTER -> NOT_MASTER;
                    case MISCONFIGURED -> WRONG_INPUT;
                    default -> FAILED;
                };
            }
        }
        return FAILED;
    }

    /** Returns the settings of the only store, or of the one that {@code --store} names. */
    Settings settings() {
        List<Settings> chosen = chosenStores();
        if (chosen.size() > 1) {
            throw new SettingException(
                    "This command works on one store. Add --store with one of: %s.".formatted(namesOf(chosen)));
        }
        return chosen.get(0);
    }

    private List<Settings> chosenStores() {
        Settings all = readSettings();
        if (store == null) {
            return all.ofEachStore();
        }
        for (NamedStore named : all.stores()) {
            if (named.name().equalsIgnoreCase(store)) {
                return List.of(named.settings());
            }
            if (named.isJournal() && store.startsWith(named.name() + "/")) {
                return List.of(named.journalIn(Placement.folderOf(store)));
            }
        }
        throw new SettingException(
                all.stores().isEmpty()
                        ? "--store needs settings of the form stores.NAME.*."
                        : "There is no store '%s'. The stores are: %s.".formatted(store, namesOf(all.ofEachStore())));
    }

    private static String namesOf(List<Settings> stores) {
        return stores.stream().map(Settings::storeName).collect(Collectors.joining(", "));
    }

    void eachStore(BiConsumer<Settings, Store> work) {
        StoreWalk.each(chosenStores(), readSettings(), work);
    }

    /** For a command that is a node, and so has every store. */
    Settings allSettings() {
        if (store != null) {
            throw new SettingException("This command uses every store. Leave --store out.");
        }
        return readSettings();
    }

    static String ownNodeName() {
        return "cli-%.64s-%d".formatted(HostName.get(), ProcessHandle.current().pid());
    }

    static NodeShare openNode(Settings settings) {
        NodeShare share = NodeShare.open(settings, ThreadScheduler.onDaemonThreads());
        // After Ctrl-C a server should not have to wait for this lease to run out.
        Runtime.getRuntime().addShutdownHook(new Thread(share::close));
        return share;
    }

    Settings readSettings() {
        Map<String, String> values = new TreeMap<>();
        if (config != null) {
            values.put(Setting.CONFIG_FILE.key(), config.toString());
        }
        for (String assignment : assignments) {
            String[] parts = assignment.split("=", 2);
            String key = Settings.key(parts[0]);
            if (parts.length < 2) {
                throw new SettingException("Setting %s has no value. Write --set %s=VALUE.".formatted(key, key));
            }
            values.put(key, parts[1]);
        }
        return Settings.of(values);
    }

    /** It leaves the {@code journalDirectory} of a JDBC store to its node. */
    Settings databaseSettings() {
        Settings settings = settings().without(Setting.JOURNAL_DIRECTORY);
        if (settings.journalFolder().isPresent()) {
            throw new SettingException("This command is for a database, and storeUrl names a journal.");
        }
        return settings;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Holdfast " + MetaData.VERSION};
        }
    }
}
