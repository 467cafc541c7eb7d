package io.holdfast.internal.cli;

import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.settings.Settings;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Prints SQL for a DBA. */
@Command(name = "schema", description = "Prints the DDL of the tables. With --set dialect=NAME it needs no connection.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SchemaCommand implements Runnable {
    @ParentCommand
    private HoldfastCommand root;

    @Spec
    private CommandSpec spec;

    @Option(names = "--statements", description = "Prints the statements that a node runs instead, with their names.")
    private boolean statements;

    @Override
    public void run() {
        Settings settings = root.databaseSettings();
        PrintWriter out = spec.commandLine().getOut();
        out.print(statements ? JdbcTools.statements(settings) : JdbcTools.schema(settings));
        out.flush();
    }
}
