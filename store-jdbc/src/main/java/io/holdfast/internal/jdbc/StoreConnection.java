package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.holdfast.dialect.Dialect;
import io.holdfast.internal.dialect.Merging;
import io.holdfast.internal.dialect.Notifications;
import io.holdfast.internal.model.Bytes;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One connection with its cached statements. */
final class StoreConnection implements Writes {

    private static final int MAX_STATEMENTS = 64;

    private static final int MAX_ROWS_IN_FLIGHT = 1000;

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** The driver has not said how many rows a batch changed. The transaction must be rolled back and run again. */
    static final class CountsUnknown extends SQLException {
        private static final long serialVersionUID = 1;
    }

    private final Database database;
    private final SqlCatalog catalog;
    private final Dialect dialect;
    private final BorrowedConnection borrowed;

    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable String preamble;
    private boolean preambleSent;
    private boolean passedFence;

    /** For the application's connection, whose transaction must keep its own settings. */
    static StoreConnection ofCaller(Database database, Connection connection) throws SQLException {
        return new StoreConnection(database, BorrowedConnection.ofCaller(connection, database.dialect()));
    }

    StoreConnection(Database database, BorrowedConnection borrowed) {
        this.database = database;
        this.catalog = database.catalog();
        this.dialect = catalog.dialect();
        this.borrowed = borrowed;
    }

    Connection jdbc() {
        return borrowed.connection();
    }

    Dialect dialect() {
        return dialect;
    }

    List<String> notifications(Notifications dialects, String channel) throws SQLException {
        return borrowed.notifications(dialects, channel);
    }

    /** For statements that run once, such as DDL. */
    void execute(String sql) throws SQLException {
        borrowed.execute(catalog.expand(sql));
    }

    /** For a transaction that goes on with {@link #execute}. */
    void sendPreamble() throws SQLException {
        if (needsPreamble()) {
            borrowed.execute(requireNonNull(preamble));
            preambleSent = true;
        }
    }

    /** Records that the transaction holds its fence row. A later lock time-out concerns only the rows of this write. */
    void markFencePassed() {
        passedFence = true;
    }

    boolean hasPassedFence() {
        return passedFence;
    }

    /** Runs reads that take no locks. */
    <T> T readingUncommitted(ConnectionPool.Work<T> work) throws SQLException {
        jdbc().setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
        try {
            return work.apply(this);
        } finally {
            jdbc().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
    }

    /** Returns the database's time in milliseconds since 1970. */
    long now() throws SQLException {
        return rows(catalog.clock(), dialect::readClock).get(0);
    }

    int update(Sql sql, @Nullable Object... values) throws SQLException {
        return write(catalog.text(sql), values);
    }

    /** For a statement that is not one of {@link Sql}. */
    int write(String sql, @Nullable Object[] values) throws SQLException {
        if (!borrowed.inTransaction() && !borrowed.autoCommitsDurably()) {
            borrowed.begin(true);
            int rows = write(sql, values);
            commit();
            borrowed.begin(false);
            return rows;
        }
        PreparedStatement statement = bound(sql, values);
        borrowed.boundLockWait(statement);
        int rows = skipsPreamble(statement) ? statement.getUpdateCount() : statement.executeUpdate();
        statement.clearParameters();
        return rows;
    }

    @Override
    public <T> void updateEach(Sql sql, List<T> items, Function<T, @Nullable Object[]> values) throws SQLException {
        batch(sql, items, values, count -> {});
    }

    @Override
    public <T> int countMisses(Sql sql, List<T> items, Function<T, @Nullable Object[]> values) throws SQLException {
        Merging merging = items.size() > 1 ? catalog.merging(sql).orElse(null) : null;
        if (merging == null) {
            return items.size() - Collections.frequency(countEach(sql, items, values), 1);
        }
        int missed = items.size();
        for (int from = 0; from < items.size(); from += Merging.MAX_ROWS) {
            List<T> some = items.subList(from, Math.min(items.size(), from + Merging.MAX_ROWS));
            Merging.Merged merged = merging.merge(some.stream().map(values).toList());
            missed -= write(merged.text(), merged.values().toArray());
        }
        return missed;
    }

    /** Runs the statement once for each item, and returns how many rows each run has changed. */
    <T> List<Integer> countEach(Sql sql, List<T> items, Function<T, @Nullable Object[]> values) throws SQLException {
        List<Integer> counts = new ArrayList<>(items.size());
        if (database.countsBatches()) {
            batch(sql, items, values, counts::add);
        } else {
            for (T item : items) {
                counts.add(update(sql, values.apply(item)));
            }
        }
        if (counts.contains(Statement.SUCCESS_NO_INFO)) {
            database.distrustBatchCounts();
            throw new CountsUnknown();
        }
        return counts;
    }

    /** A driver may send a batch as one packet, so a batch is no larger than a chunk and one row more. */
    private <T> void batch(Sql sql, List<T> items, Function<T, @Nullable Object[]> values, IntConsumer counted)
            throws SQLException {
        for (Iterator<T> left = items.iterator(); left.hasNext(); ) {
            // A batch can carry neither the preamble nor a commit of its own, and those make a write durable.
            if (needsPreamble() || (!borrowed.inTransaction() && !borrowed.autoCommitsDurably())) {
                counted.accept(update(sql, values.apply(left.next())));
                continue;
            }
            PreparedStatement statement = prepared(catalog.text(sql));
            borrowed.boundLockWait(statement);
            long bytes = 0;
            for (int rows = 0; left.hasNext() && rows < MAX_ROWS_IN_FLIGHT && bytes < Chunks.CHUNK_BYTES / 2; rows++) {
                bytes += bind(statement, values.apply(left.next()));
                statement.addBatch();
            }
            IntStream.of(statement.executeBatch()).forEach(counted);
            statement.clearParameters();
        }
    }

    static @Nullable Object[] values(@Nullable Object... values) {
        return values;
    }

    <T> List<T> query(Sql sql, RowReader<T> reader, @Nullable Object... values) throws SQLException {
        return rows(catalog.text(sql), reader, values);
    }

    <T> List<T> queryFirst(int limit, Sql sql, RowReader<T> reader, @Nullable Object... values) throws SQLException {
        return rows(dialect.firstRows(catalog.text(sql), limit), reader, values);
    }

    <T> Optional<T> queryOne(Sql sql, RowReader<T> reader, @Nullable Object... values) throws SQLException {
        return query(sql, reader, values).stream().findFirst();
    }

    /** For a query that is not one of {@link Sql}. */
    <T> List<T> rows(String query, RowReader<T> reader, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = bound(query, values);
        try (ResultSet rows = skipsPreamble(statement) ? statement.getResultSet() : statement.executeQuery()) {
            List<T> read = new ArrayList<>();
            while (rows.next()) {
                read.add(reader.read(rows));
            }
            return read;
        }
    }

    private PreparedStatement bound(String sql, @Nullable Object[] values) throws SQLException {
        return boundAsItIs(needsPreamble() ? preamble + ";\n" + sql : sql, values);
    }

    /** Leaves the preamble to the caller. */
    PreparedStatement boundAsItIs(String sql, @Nullable Object[] values) throws SQLException {
        PreparedStatement statement = prepared(sql);
        bind(statement, values);
        return statement;
    }

    private boolean needsPreamble() {
        return preamble != null && !preambleSent;
    }

    /** If the statement begins with the preamble, executes it, skips the first result and returns true. */
    private boolean skipsPreamble(PreparedStatement statement) throws SQLException {
        if (!needsPreamble()) {
            return false;
        }
        statement.execute();
        statement.getMoreResults();
        preambleSent = borrowed.inTransaction();
        return true;
    }

    /** Reads a binary column. Some databases store an empty value as NULL. */
    Bytes bytes(ResultSet row, int column) throws SQLException {
        byte[] read = dialect.readBytes(row, column);
        return read == null ? Bytes.EMPTY : Bytes.wrap(read);
    }

    /** Reads a binary column that holds UTF-8. */
    String text(ResultSet row, int column) throws SQLException {
        return new String(bytes(row, column).array(), StandardCharsets.UTF_8);
    }

    /** Returns how many bytes were binary. Only text columns are ever given NULL. */
    private long bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        long binary = 0;
        for (int i = 1; i <= values.length; i++) {
            Object value = values[i - 1];
            if (value == null) {
                statement.setNull(i, Types.VARCHAR);
            } else if (value instanceof Long number) {
                statement.setLong(i, number);
            } else if (value instanceof Integer number) {
                statement.setInt(i, number);
            } else if (value instanceof Bytes bytes) {
                dialect.bindBytes(statement, i, bytes.array());
                binary += bytes.length();
            } else if (value instanceof Array array) {
                statement.setArray(i, array);
            } else {
                statement.setString(i, (String) value);
            }
        }
        return binary;
    }

    private PreparedStatement prepared(String sql) throws SQLException {
        borrowed.isolate();
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            if (statements.size() >= MAX_STATEMENTS) {
                Iterator<PreparedStatement> leastRecent = statements.values().iterator();
                leastRecent.next().close();
                leastRecent.remove();
            }
            statement = jdbc().prepareStatement(sql);
            statements.put(sql, statement);
        }
        return statement;
    }

    void begin(boolean transactional, Duration lockWait) throws SQLException {
        if (!borrowed.keepsStatements()) {
            closeStatements();
        }
        passedFence = false;
        preamble = catalog.preamble(lockWait).orElse(null);
        borrowed.begin(transactional);
        if (preamble == null) {
            borrowed.limitLockWait(lockWait);
        }
    }

    /** Undoes work that has failed. Returns false if the StoreConnection cannot be used again. */
    boolean reset() {
        try {
            if (borrowed.inTransaction()) {
                rollback();
            }
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "A connection could not be rolled back", e);
            return false;
        }
        // A statement may hold half a batch.
        closeStatements();
        return true;
    }

    boolean isAlive() {
        try {
            return jdbc().isValid(BorrowedConnection.ALIVE_WAIT_SECONDS);
        } catch (SQLException | AbstractMethodError cannotTell) {
            return true;
        }
    }

    void rollback() throws SQLException {
        preambleSent = false;
        borrowed.rollback();
    }

    void commit() throws SQLException {
        preambleSent = false;
        borrowed.commit();
        sync();
    }

    void sync() throws SQLException {
        Optional<String> sync = database.sync();
        if (sync.isPresent()) {
            borrowed.execute(sync.get());
        }
    }

    void close() {
        try {
            closeStatements();
        } finally {
            borrowed.close();
        }
    }

    /** Ends the use of the application's connection, which stays open. */
    void leave() {
        closeStatements();
        borrowed.restore();
    }

    private void closeStatements() {
        try {
            for (PreparedStatement statement : statements.values()) {
                statement.close();
            }
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "A statement did not close cleanly", e);
        }
        statements.clear();
    }
}
