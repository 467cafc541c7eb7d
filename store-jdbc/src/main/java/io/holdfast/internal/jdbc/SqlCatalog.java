package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.dialect.Merging;
import io.holdfast.internal.dialect.RowChange;
import io.holdfast.internal.dialect.SessionSetup;
import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** All the SQL of one store, in its Dialect, with its table prefix and its overrides. */
final class SqlCatalog {
    /** Stands for the condition that finds the row of the lease. */
    static final String LEASE_ROW = "{lease_row}";

    private static final Pattern FIRST_LEASE_KEY = Pattern.compile("(?i)\\bid\\s*=\\s*2\\b");
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE (\\S+)");
    private static final Pattern COLUMN = Pattern.compile("(?m)^ +([a-z][a-z0-9_]*) ");
    private static final String HOT = "{hot}";
    private static final String MESSAGE_OF_GRANT =
            "m.destination_id = g.destination_id AND m.priority = g.priority AND m.seq = g.seq";
    private static final Duration BRIEF_LOCK_WAIT = Duration.ofMillis(200);

    /** One of the schema's tables. */
    record Table(String name, List<String> columns, String create) {
        String probe(List<String> wanted) {
            return "SELECT %s FROM %s WHERE 1 = 0".formatted(String.join(", ", wanted), name);
        }

        SchemaObject asObject() {
            return new SchemaObject(name, create, probe(columns), "DROP TABLE " + name);
        }
    }

    private final Dialect dialect;
    private final Overrides overrides;
    private final String prefix;
    private final Duration term;
    private final Duration lockWait;
    private final Optional<Tuning.Posting> posting;
    private final Map<Duration, Optional<String>> preambles = new ConcurrentHashMap<>();
    private final Map<Sql, String> texts = new EnumMap<>(Sql.class);
    private final Map<Sql, Merging> mergings = new EnumMap<>(Sql.class);

    SqlCatalog(Dialect dialect, Settings settings) {
        this.dialect = dialect;
        this.overrides = new Overrides(settings);
        this.prefix = settings.text(Setting.TABLE_PREFIX);
        this.term = settings.millis(Setting.LEASE_MILLIS);
        this.lockWait = Collections.min(List.of(term, settings.millis(Setting.CALL_TIMEOUT_MILLIS)))
                .dividedBy(2);

        this.posting = Tuning.of(dialect)
                .posting()
                .filter(own -> overrides.isEmpty())
                .map(own -> new Tuning.Posting(expand(own.send()), expand(own.consume())));
        for (Sql sql : Sql.values()) {
            if (sql.standard().contains(LEASE_ROW)
                    && Tuning.of(dialect).leaseRowMove().isPresent()
                    && FIRST_LEASE_KEY.matcher(overrides.text(sql)).find()) {
                throw StoreException.misconfigured(
                        "Setting statements.%s looks for the lease at id 2, but on this database the row moves. Start from what 'holdfast schema --statements' shows."
                                .formatted(Overrides.nameOf(sql)));
            }
            texts.put(sql, expand(overrides.text(sql)));
            if (overrides.isEmpty() && sql.rowChange().isPresent()) {
                Merging.of(dialect, rowChange(sql)).ifPresent(merging -> mergings.put(sql, merging));
            }
        }
    }

    /** Says whether no statement or column type has been replaced. */
    boolean isStandard() {
        return overrides.isEmpty();
    }

    Optional<Tuning.Posting> posting() {
        return posting;
    }

    /** See {@link Tuning#nestsQueries}. A statement that the user has replaced may not nest. */
    boolean nestsQueries() {
        return Tuning.of(dialect).nestsQueries() && isStandard();
    }

    Dialect dialect() {
        return dialect;
    }

    String expand(String sql) {
        return sql.replace("{message_of_grant}", Tuning.of(dialect).joinByKey("{prefix}MESSAGE", "m", MESSAGE_OF_GRANT))
                .replace(
                        LEASE_ROW,
                        Tuning.of(dialect)
                                .leaseRowMove()
                                .map(Tuning.LeaseRowMove::condition)
                                .orElse("id = 2"))
                .replace("{row_of_writer ?}", Tuning.of(dialect).oftenChangedRow("{prefix}WRITER", "writer_id"))
                .replace("{length}", Tuning.of(dialect).lengthFunction())
                .replace("{prefix}", prefix);
    }

    String text(Sql sql) {
        return requireNonNull(texts.get(sql));
    }

    RowChange rowChange(Sql sql) {
        return sql.rowChange().orElseThrow().map(this::expand);
    }

    Optional<Merging> merging(Sql sql) {
        return Optional.ofNullable(mergings.get(sql));
    }

    /** Shorter than the lease, since a waiting Batch holds the lease row, and shorter than the call time-out. */
    Duration lockWait() {
        return lockWait;
    }

    /**
     * The lock wait of a thread that every queue depends on. The wait is not shortened if the lock covers the whole
     * database, or if it rests on a query time-out, which would also end a statement that is only slow.
     */
    Duration briefLockWait() {
        return dialect.lacksRowLocks() || SessionSetup.of(dialect).needsQueryTimeout()
                ? lockWait
                : Collections.min(List.of(lockWait, BRIEF_LOCK_WAIT));
    }

    Duration silenceLimit() {
        return term;
    }

    Optional<String> preamble(Duration wait) {
        return preambles.computeIfAbsent(wait, unused -> Tuning.of(dialect).preamble(wait, term));
    }

    String clock() {
        return expand(overrides.clock(dialect));
    }

    List<Table> tables() {
        String script = expand(script()).replaceAll("(?m)^--.*$", "").replace("{null}", dialect.nullable());
        for (ColumnType type : ColumnType.values()) {
            script = script.replace(
                    "{" + type.name().toLowerCase(Locale.ROOT) + "}", expand(overrides.type(type, dialect)));
        }
        List<Table> tables = new ArrayList<>();
        for (String ddl : script.split(";", -1)) {
            Matcher table = TABLE.matcher(ddl);
            if (table.find()) {
                Stream<String> columns = COLUMN.matcher(ddl).results().map(column -> column.group(1));
                String create = dialect.createTable(ddl.replace(HOT, "").strip(), ddl.contains(HOT));
                tables.add(new Table(table.group(1), columns.toList(), create));
            }
        }
        return tables;
    }

    /** Returns the tables and then the Dialect's own objects, in the order of creation. */
    List<SchemaObject> objects() {
        Stream<SchemaObject> ofDialect = dialect.schemaObjects().stream()
                .map(own -> new SchemaObject(
                        expand(own.name()), expand(own.create()), expand(own.probe()), expand(own.drop())));
        return Stream.concat(tables().stream().map(Table::asObject), ofDialect).toList();
    }

    private static String script() {
        try (InputStream in = requireNonNull(SqlCatalog.class.getResourceAsStream("schema.sql"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
