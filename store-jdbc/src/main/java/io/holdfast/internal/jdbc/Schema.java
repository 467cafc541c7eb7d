package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Fault;
import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.dialect.Cause;
import io.holdfast.internal.dialect.SchemaLookup;
import io.holdfast.internal.jdbc.ConnectionPool.Work;
import io.holdfast.internal.jdbc.StoreConnection.RowReader;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes or checks the tables. The version row is written last, and so marks a schema as whole. */
final class Schema {
    static final int FORMAT_VERSION = 2;

    record Stamp(int version, UUID id) {}

    private final Database database;
    private final Settings settings;
    private final Optional<SchemaLookup> lookup;
    private final OptionalStatement tableLookup;

    /** The error of the last query that found its table missing or not readable. */
    private @Nullable SQLException refusal;

    Schema(Database database, Settings settings) {
        this.database = database;
        this.settings = settings;
        this.lookup = SchemaLookup.of(database.dialect());
        this.tableLookup = new OptionalStatement(
                database, "The database does not say which tables exist, so Holdfast tries to read each.");
    }

    Stamp open() {
        Stamp stamp = readStamp().orElseGet(this::create);
        checkVersion(stamp.version());
        refuseIfNotWhole();
        return stamp;
    }

    /** For the transaction that claims the lease, since a later release may have upgraded the tables under this node. */
    void checkVersionOn(StoreConnection connection) throws SQLException {
        checkVersion(connection
                .queryOne(Sql.READ_STORE, row -> row.getInt(1))
                .orElseThrow(() -> misconfigured("have lost the row of the STORE table. Restore it from a backup.")));
    }

    private void checkVersion(int version) {
        if (version == FormatUpgrade.OLD_VERSION) {
            throw misconfigured(
                    "have format 1, from release 1.0.0, and only a node upgrades them. Until then, use the command line of 1.0.0. To upgrade, stop every 1.0.0 node and start a node of this release.");
        }
        if (version != FORMAT_VERSION) {
            throw misconfigured(
                    "have format %s, from a newer release; this one reads format %s. Upgrade Holdfast on this node, or set another tablePrefix."
                            .formatted(version, FORMAT_VERSION));
        }
    }

    /** Creating missing tables again would hide the loss of their rows. */
    void refuseIfNotWhole() {
        refuseIfIncomplete(
                "are not whole. Missing, altered or not readable: %s. Restore them, or check the user's rights.");
    }

    Optional<Stamp> readStamp() {
        if (isAbsent(database.catalog().expand("{prefix}STORE"))) {
            return Optional.empty();
        }
        RowReader<Stamp> stamp =
                row -> new Stamp(row.getInt(1), UUID.fromString(row.getString(2).strip()));
        return attempt(connection -> connection.queryOne(Sql.READ_STORE, stamp)).flatMap(Function.identity());
    }

    private Stamp create() {
        Optional<String> lock = creationLock();
        if (settings.flag(Setting.CREATE_TABLES_ON_STARTUP)) {
            makeMissing(database.catalog().objects(), lock);
            makeViews();
        } else {
            refuseIfIncomplete(
                    "are not all there, and createTablesOnStartup is false. Missing or not readable: %s. Run the DDL that 'holdfast schema' prints, or set it to true.");
        }
        ensureRow(lock, Sql.READ_FENCE, Sql.INSERT_LEASE);
        ensureRow(lock, Sql.READ_MUTEX, Sql.INSERT_MUTEX);
        String storeId = UUID.randomUUID().toString();
        ensureRow(lock, Sql.READ_STORE, Sql.INSERT_STORE, FORMAT_VERSION, storeId);
        return readStamp().orElseThrow(() -> misconfigured("were made but cannot be read. Check the user's rights."));
    }

    private Optional<String> creationLock() {
        OptionalStatement locking = new OptionalStatement(
                database,
                "Nodes that start together cannot take turns to make the tables, so the database may log errors.");
        return lookup.map(SchemaLookup::creationLock).filter(locking::allows);
    }

    void makeMissing(List<SchemaObject> objects) {
        makeMissing(objects, creationLock());
    }

    /** A user who may not create views can still run. */
    void makeViews() {
        try {
            List<SchemaObject> views = Views.of(database.catalog());
            if (database.clustered()) {
                views.forEach(new GaleraViews(database, this)::makeIfMissing);
            } else {
                makeMissing(views);
            }
        } catch (StoreException e) {
            e.rethrowUnless(Kind.MISCONFIGURED);
            Database.LOG.log(
                    Level.INFO,
                    "The views for those who use SQL could not be made. 'holdfast schema' prints them for a DBA. "
                            + e.getMessage());
        }
    }

    private void makeMissing(List<SchemaObject> objects, Optional<String> lock) {
        for (SchemaObject object : objects) {
            ensure(() -> works(object), () -> make(object, lock));
        }
    }

    private void make(SchemaObject object, Optional<String> lock) {
        if (lock.isEmpty() || !isAbsent(object.name())) {
            // Another node may just have made it.
            if (!works(object)) {
                refuseIfForbidden();
                execute(object.create());
            }
            return;
        }
        database.shared().transact(connection -> {
            lockCreation(connection, lock);
            if (!exists(connection, object.name())) {
                connection.execute(object.create());
            }
            return true;
        });
    }

    /** Creating a table that the user may not read would only hide the missing right behind another error. */
    private void refuseIfForbidden() {
        if (refusal != null && Cause.of(database.dialect(), refusal).equals(Optional.of(Cause.NO_RIGHT))) {
            throw database.failures().ofStatement(database.dialect(), refusal, () -> true);
        }
    }

    private void ensureRow(Optional<String> lock, Sql read, Sql insert, Object... values) {
        Work<Boolean> present =
                connection -> connection.queryOne(read, row -> true).isPresent();
        ensure(
                () -> database.shared().read(present),
                () -> database.shared().transact(connection -> {
                    lockCreation(connection, lock);
                    return (lock.isPresent() && present.apply(connection)) || connection.update(insert, values) == 1;
                }));
    }

    private void lockCreation(StoreConnection connection, Optional<String> lock) throws SQLException {
        if (lock.isPresent()) {
            connection.sendPreamble();
            connection.execute(lock.get());
        }
    }

    /** A failure to make something does not matter if another node has made it meanwhile. */
    static void ensure(BooleanSupplier present, Runnable make) {
        if (present.getAsBoolean()) {
            return;
        }
        try {
            make.run();
        } catch (StoreException e) {
            if (!present.getAsBoolean()) {
                throw e;
            }
        }
    }

    void drop() {
        List<SchemaObject> objects = new ArrayList<>(database.catalog().objects());
        objects.addAll(Views.forMonitoring(database.catalog()));
        Collections.reverse(objects);
        objects.stream().filter(this::works).forEach(object -> execute(object.drop()));
        Views.lowerCaseSend(database.catalog()).ifPresent(view -> execute(view.drop()));
    }

    /** Outside a transaction, since some databases refuse DDL inside one. */
    void execute(String ddl) {
        database.shared().read(Work.executing(ddl));
    }

    void refuseIfIncomplete(String problem) {
        refusal = null;
        List<String> missing = new ArrayList<>();
        database.catalog().tables().forEach(table -> missing.addAll(missingOf(table)));
        // The Dialect's objects serve the clock, and a user need have no right to them beyond that query.
        if (attempt(StoreConnection::now).isEmpty()) {
            List<SchemaObject> own = database.dialect().schemaObjects();
            own.forEach(object -> missing.add(database.catalog().expand(object.name())));
            if (own.isEmpty()) {
                missing.add("the clock (" + database.catalog().clock() + ")");
            }
        }
        if (!missing.isEmpty()) {
            throw misconfigured(problem.formatted(String.join(", ", missing))
                    + (refusal == null ? "" : " " + database.failures().said(refusal)));
        }
    }

    private List<String> missingOf(SqlCatalog.Table table) {
        if (isAbsent(table.name())) {
            return List.of(table.name());
        }
        if (works(table.probe(table.columns()))) {
            return List.of();
        }
        List<String> columns = table.columns().stream()
                .filter(column -> !works(table.probe(List.of(column))))
                .toList();
        return columns.size() == table.columns().size()
                ? List.of(table.name())
                : columns.stream().map(column -> table.name() + "." + column).toList();
    }

    /** Returns false if the Dialect cannot tell without an error. */
    private boolean isAbsent(String table) {
        return lookup.isPresent()
                && tableLookup
                        .read(database.shared(), connection -> !exists(connection, table))
                        .orElse(false);
    }

    private boolean exists(StoreConnection connection, String table) throws SQLException {
        String query = lookup.orElseThrow().tableQuery();
        return !connection.rows(query, row -> true, table).isEmpty();
    }

    boolean works(SchemaObject object) {
        refusal = null;
        return !isAbsent(object.name()) && works(object.probe());
    }

    boolean works(String probe) {
        return attempt(Work.executing(probe)).isPresent();
    }

    /** Returns nothing if the query's table is missing. A failure to connect is still thrown. */
    <T> Optional<T> attempt(Work<T> query) {
        return database.shared().read(connection -> {
            try {
                return Optional.of(query.apply(connection));
            } catch (SQLException e) {
                if (database.dialect().classify(e) == Fault.SCHEMA) {
                    refusal = e;
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    private StoreException misconfigured(String problem) {
        return new StoreException(Kind.MISCONFIGURED, describe(problem));
    }

    /** Makes a sentence whose subject is the tables. */
    String describe(String predicate) {
        return "The tables with tablePrefix %s at %s %s"
                .formatted(settings.text(Setting.TABLE_PREFIX), settings.describeStore(), predicate);
    }
}
