package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.client.MetaData;
import io.holdfast.internal.console.Json;
import io.holdfast.internal.text.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The root command: the options that every command takes, and the reporting of failures. */
@Command(
        name = "holdfast",
        description = "Shows and mends a Holdfast store. No command that only reads takes the lease.",
        addMethodSubcommands = false,
        synopsisSubcommandLabel = "COMMAND",
        abbreviateSynopsis = true,
        usageHelpAutoWidth = true,
        mixinStandardHelpOptions = true,
        versionProvider = HoldfastCommand.Version.class,
        scope = ScopeType.INHERIT,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done.",
            "1:The store failed or could not be reached, or a check failed.",
            "2:The command or a setting is wrong.",
            "3:Another node is master.",
            "4:A repair is done, and something was lost.",
            "5:There is no such destination or message.",
            "6:Done in part: some messages are left.",
            "7:It was not confirmed.",
            "8:The file to import is damaged."
        })
final class HoldfastCommand {
    private final Terminal terminal;
    private final Set<String> assignments = new LinkedHashSet<>();
    private final Set<Path> driverJars = new LinkedHashSet<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "A properties file of settings.")
    private @Nullable Path config;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Holds storePassword, which can also be in the variable HOLDFAST_PASSWORD.")
    private @Nullable Path passwordFile;

    @Option(
            names = "--store",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "One of several stores, for a command that works on one.")
    private @Nullable String store;

    private boolean json;
    private boolean stackTrace;

    HoldfastCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Prints the result, or the error, as JSON.")
    void printJson(boolean given) {
        json |= given;
    }

    @Option(
            names = "--stack-trace",
            scope = ScopeType.INHERIT,
            description = "Shows where in the code a failure comes from.")
    void printStackTrace(boolean given) {
        stackTrace |= given;
    }

    @Option(
            names = "--driver",
            paramLabel = "JAR",
            scope = ScopeType.INHERIT,
            description =
                    "A jar, or a folder of jars, with a JDBC driver, a dialect or ActiveMQ's client. It can be repeated.")
    void addDrivers(List<Path> jars) {
        driverJars.addAll(jars);
    }

    /** A setter, since a field would keep only the settings given after the subcommand's name. */
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            scope = ScopeType.INHERIT,
            description = "A setting, such as storeUrl=jdbc:postgresql://localhost/shop. It wins over --config.")
    void assign(List<String> given) {
        assignments.addAll(given);
    }

    static int run(Terminal terminal, String... args) {
        HoldfastCommand root = new HoldfastCommand(terminal);
        if (Stream.of(args).anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
            return root.report(Refusal.wrong(
                    "An argument holds bytes that this locale cannot read. Use a UTF-8 one, such as LC_ALL=C.UTF-8."));
        }
        try {
            return root.parser().execute(args);
        } catch (LinkageError | VirtualMachineError e) {
            return root.report(e);
        }
    }

    /** The help lists the commands in this order. */
    CommandLine parser() {
        CommandLine root = new CommandLine(this);
        add(root, InspectionCommands.class, "status", "queues", "subscriptions", "browse", "show");
        add(root, DestinationCommands.class, "move", "retry", "delete", "purge", "remove", "pause", "resume");
        add(root, StoreCommands.class, "handOver");
        root.addSubcommand(
                add(new CommandLine(XaCommand.class), XaCommand.class, "list", "commit", "rollback", "forget"));
        add(root, QueueCommands.class, "send", "receive");
        add(root, StoreCommands.class, "exportFile", "importFile");
        root.addSubcommand(MigrateCommand.class);
        root.addSubcommand(ConsoleCommand.class);
        add(root, StoreCommands.class, "schema");
        root.addSubcommand(CheckDbCommand.class);
        add(root, StoreCommands.class, "repair");
        add(root, RelocationCommands.class, "relocate", "retire");
        add(root, HoldfastCommand.class, "completion");
        return root.setExecutionStrategy(parsed -> DriverJars.within(driverJars, parsed))
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A message's text may start with @ or a dash, or be the name of a command.
                .setExpandAtFiles(false)
                .setAllowOptionsAsOptionParameters(true)
                .setAllowSubcommandsAsOptionParameters(true)
                .setParameterExceptionHandler(this::reportUsage)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    // picocli wraps an Error that a method has thrown.
                    if (failure instanceof CommandLine.ExecutionException
                            && failure.getCause() instanceof Error error) {
                        throw error;
                    }
                    return report(failure);
                });
    }

    /** Makes a command of each of these methods. A method of a class other than the parent's must be static. */
    private static CommandLine add(CommandLine parent, Class<?> commands, String... methods) {
        for (String method : methods) {
            parent.addSubcommand(CommandLine.getCommandMethods(commands, method).get(0));
        }
        return parent;
    }

    @Command(
            name = "completion",
            description = "Prints a completion script for bash and zsh: source <(holdfast completion)")
    void completion() {
        String script = AutoComplete.bash("holdfast", parser());
        output().result(Map.of("script", script), script);
    }

    private int reportUsage(ParameterException failure, String[] args) {
        json |= List.of(args).contains("--json");
        // A setting that lacks its --set is echoed as an unknown argument.
        tell(String.valueOf(failure.getMessage()).replaceAll("(?is)(password=).*", "$1..."), ExitCode.WRONG_INPUT);
        if (!json) {
            String command = failure.getCommandLine().getCommandSpec().qualifiedName();
            terminal.err().println("Try '" + command + " --help'.");
        }
        return ExitCode.WRONG_INPUT;
    }

    private int report(Throwable failure) {
        int code = ExitCode.of(failure);
        String reason = failure instanceof Error ? null : failure.getMessage();
        tell(withoutPasswords(requireNonNullElse(reason, failure.toString())), code);
        if (stackTrace) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            for (String line : trace.toString().lines().toList()) {
                terminal.err().println(Text.printable(withoutPasswords(line).replace("\t", "    ")));
            }
        }
        return code;
    }

    /** Another product's client may quote its URL. */
    private static String withoutPasswords(String text) {
        return text.replaceAll("(?i)(password=)[^&;\\s]+", "$1...");
    }

    private void tell(String error, int code) {
        record Failure(String error, int exitCode) {}
        terminal.err().println(json ? Json.of(new Failure(error, code)) : "holdfast: " + Text.printable(error));
    }

    Terminal terminal() {
        return terminal;
    }

    Output output() {
        return new Output(terminal.out(), terminal.err(), json);
    }

    GivenSettings settings() {
        return new GivenSettings(GivenSettings.read(config, terminal.environment(), passwordFile, assignments), store);
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Holdfast " + MetaData.VERSION};
        }
    }
}
