package io.holdfast.internal.cli;

import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.settings.Settings;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints SQL for a DBA. */
@Command(name = "schema", description = "Prints the DDL of the tables. With --set dialect=NAME it needs no connection.")
final class SchemaCommand extends Subcommand {

    @Option(names = "--statements", description = "Prints the statements that a node runs instead, with their names.")
    private boolean statements;

    @Override
    int run(Output out) {
        Settings settings = root().settings().ofOneDatabase();
        String sql = statements ? JdbcTools.statements(settings) : JdbcTools.schema(settings);
        out.result(Map.of("sql", sql), sql);
        return ExitCode.DONE;
    }
}
