package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.SchemaObject;
import io.holdfast.dialect.SessionSetting;
import io.holdfast.internal.dialect.SessionSetup;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the command line needs of a JDBC store beyond the Store contract. */
public final class JdbcTools {
    private static final int SHOWN_ROW_LIMIT = 256;

    private JdbcTools() {}

    /** Returns the DDL, each statement ended by a semicolon. It connects only if no dialect is set. */
    public static String schema(Settings settings) {
        SqlCatalog catalog = catalog(settings);
        return "-- Holdfast, format %s, dialect %s. The first start adds the rows that the tables need.\n"
                        .formatted(Schema.FORMAT_VERSION, catalog.dialect().name())
                + ddlOf(catalog.objects())
                + ddlOf(Views.of(catalog));
    }

    /** Like {@link #schema}, but only what tables of format 1 lack. */
    public static String upgrade(Settings settings) {
        SqlCatalog catalog = catalog(settings);
        return """
                -- Holdfast, from format %s to format %s, dialect %s. Nodes of release 1.0.0 may go on running meanwhile.
                -- Give Holdfast's user the same rights on these tables as on the others. The first start does the rest.
                -- Only after that start, you may run: %s
                """.formatted(
                                FormatUpgrade.OLD_VERSION,
                                Schema.FORMAT_VERSION,
                                catalog.dialect().name(),
                                FormatUpgrade.oldTable(catalog).drop())
                + ddlOf(FormatUpgrade.newTables(catalog))
                + ddlOf(Views.of(catalog));
    }

    private static String ddlOf(List<SchemaObject> objects) {
        return objects.stream().map(object -> "\n" + object.create() + ";\n").collect(Collectors.joining());
    }

    /** Returns every statement that a node runs, each under the name that overrides it, if it has one. */
    public static String statements(Settings settings) {
        SqlCatalog catalog = catalog(settings);
        Dialect dialect = catalog.dialect();
        Map<String, String> statements = new LinkedHashMap<>();
        catalog.preamble(catalog.lockWait()).ifPresent(sql -> statements.put("At the start of each transaction", sql));
        dialect.lockWait(catalog.lockWait()).ifPresent(setting -> describe(setting, "lock wait", statements));
        dialect.silenceLimit(catalog.silenceLimit())
                .ifPresent(setting -> describe(setting, "silence limit", statements));
        dialect.causalReads().ifPresent(setting -> describe(setting, "causal reads of a cluster", statements));
        SessionSetup setup = SessionSetup.of(dialect);
        if (!setup.setupStatements().isEmpty()) {
            statements.put("To set up a session that needs it", String.join(";\n", setup.setupStatements()));
        }
        setup.durableCommit().ifPresent(sql -> statements.put("To commit", sql));
        dialect.endFrozenSessions().ifPresent(sql -> statements.put("Before a takeover", sql));
        dialect.sessionQuery().ifPresent(sql -> statements.put("To name the master's session", sql));
        dialect.liveSessionQuery().ifPresent(sql -> statements.put("To see whether that session lives", sql));
        catalog.posting().ifPresent(own -> {
            statements.put("To send in the application's transaction", own.send());
            statements.put("To consume in the application's transaction", own.consume());
        });
        statements.put("statements.readClock", catalog.clock());
        for (Sql sql : Sql.values()) {
            String name = "statements." + Overrides.nameOf(sql);
            if (sql.isPaged()) {
                statements.put(
                        name + " (leave the row limit out of an override)",
                        dialect.firstRows(catalog.text(sql), SHOWN_ROW_LIMIT));
            } else {
                statements.put(name, catalog.text(sql));
            }
        }
        return statements.entrySet().stream()
                .map(statement -> "-- " + statement.getKey() + "\n" + catalog.expand(statement.getValue()) + ";\n")
                .collect(Collectors.joining("\n"));
    }

    private static void describe(SessionSetting setting, String what, Map<String, String> statements) {
        setting.read().ifPresent(sql -> statements.put("To read the " + what, sql));
        statements.put("To set the " + what, setting.apply());
        setting.restore().ifPresent(sql -> statements.put("To restore the " + what, sql));
    }

    private static SqlCatalog catalog(Settings settings) {
        DialectChoice choice = new DialectChoice(settings);
        if (choice.named().isPresent()) {
            return new SqlCatalog(choice.named().get(), settings);
        }
        if (!settings.namesStore()) {
            throw new SettingException(
                    "Set dialect to one of %s, or storeUrl to a database to detect it from.".formatted(choice.names()));
        }
        try (Database database = connect(settings)) {
            return database.catalog();
        }
    }

    /** Throws {@link SettingException} if an override would reach the same table whatever the prefix. */
    public static void checkOverridesFollowPrefix(Settings settings) {
        Overrides overrides = new Overrides(settings);
        for (Sql sql : Sql.values()) {
            if (!overrides.text(sql).contains("{prefix}")) {
                throw new SettingException(
                        "Setting statements.%s would reach the store's own table instead of a scratch one. Write {prefix} in place of the table prefix."
                                .formatted(Overrides.nameOf(sql)));
            }
        }
    }

    /** Drops whichever of the store's tables exist, with all that they hold. */
    public static void drop(Settings settings) {
        try (Database database = connect(settings)) {
            new Schema(database, settings).drop();
        }
    }

    private static Database connect(Settings settings) {
        DialectChoice choice = new DialectChoice(settings);
        return Database.connect(ConnectionSource.of(settings, choice), choice, settings);
    }
}
