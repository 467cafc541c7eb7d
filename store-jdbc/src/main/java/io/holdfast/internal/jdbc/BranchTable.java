package io.holdfast.internal.jdbc;

import io.holdfast.internal.jdbc.StoreConnection.RowReader;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchCodec;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.text.Text;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The records of prepared Branches. Contents too long for the row go into chunks. */
final class BranchTable {
    private record Row(String nodeName, long preparedAt, Branch.State state, int length, Bytes content) {}

    private record Encoded(Branch branch, String key, Bytes content) {
        boolean isChunked() {
            return content.length() > Chunks.CHUNK_BYTES;
        }
    }

    private BranchTable() {}

    static void insert(Writes writes, List<Branch> branches) throws SQLException {
        List<Encoded> encoded = branches.stream()
                .map(branch -> new Encoded(branch, branch.id().digest(), Bytes.wrap(BranchCodec.encode(branch))))
                .toList();
        writes.updateEach(
                Sql.INSERT_BRANCH,
                encoded,
                one -> StoreConnection.values(
                        one.key(),
                        one.branch().id().toString(),
                        one.branch().nodeName(),
                        one.branch().preparedAt(),
                        one.content().length(),
                        one.isChunked() ? Bytes.EMPTY : one.content()));
        for (Encoded one : encoded) {
            if (one.isChunked()) {
                Chunks.write(writes, one.key(), one.content().array());
            }
        }
    }

    static void delete(Writes writes, List<Branch> branches) throws SQLException {
        int missed = writes.countMisses(
                Sql.DELETE_BRANCH,
                branches,
                branch -> StoreConnection.values(branch.id().digest(), branch.nodeName(), branch.preparedAt()));
        expectPrepared(missed);
        Stream<Branch> large = branches.stream().filter(branch -> BranchCodec.maxLength(branch) > Chunks.CHUNK_BYTES);
        Chunks.delete(writes, large.map(branch -> branch.id().digest()).toList());
    }

    /** A Branch is decided once, by whichever node changes its record first. */
    static void decide(StoreConnection connection, List<InboxEntry.Decision> decisions) throws SQLException {
        Stream<InboxEntry.Decision> ordinary = decisions.stream().filter(decision -> !decision.heuristic());
        delete(connection, ordinary.map(InboxEntry.Decision::branch).toList());
        expectPrepared(connection.countMisses(
                Sql.MARK_BRANCH,
                decisions.stream().filter(InboxEntry.Decision::heuristic).toList(),
                decision -> StoreConnection.values(
                        (decision.committed() ? Branch.State.HEURISTIC_COMMIT : Branch.State.HEURISTIC_ROLLBACK).name(),
                        decision.branch().id().digest(),
                        decision.branch().nodeName(),
                        decision.branch().preparedAt())));
    }

    private static void expectPrepared(int missed) {
        if (missed > 0) {
            throw StoreException.rejected(missed + " of the branches being settled are not prepared");
        }
    }

    static boolean forget(StoreConnection connection, BranchId id) throws SQLException {
        boolean forgotten = connection.update(Sql.FORGET_BRANCH, id.digest()) == 1;
        if (forgotten) {
            Chunks.delete(connection, List.of(id.digest()));
        }
        return forgotten;
    }

    static List<BranchSummary> list(StoreConnection connection) throws SQLException {
        return connection.query(Sql.LIST_BRANCHES, row -> {
            BranchId id = parsed(row.getString(1), BranchId::parse);
            return new BranchSummary(id, row.getString(2), row.getLong(3), state(row.getString(4)));
        });
    }

    private static Branch.State state(String stored) {
        return parsed(stored, Branch.State::valueOf);
    }

    private static <T> T parsed(String stored, Function<String, T> parser) {
        try {
            return parser.apply(stored.strip());
        } catch (IllegalArgumentException e) {
            throw new StoreException(
                    StoreException.Kind.DAMAGED,
                    "A row of the BRANCH table holds '%s', which this release cannot read"
                            .formatted(Text.printable(stored)),
                    e);
        }
    }

    static Optional<Branch> find(StoreConnection connection, BranchId id) throws SQLException {
        RowReader<Row> reader = row -> new Row(
                row.getString(1), row.getLong(2), state(row.getString(3)), row.getInt(4), connection.bytes(row, 5));
        Row found = connection.queryOne(Sql.READ_BRANCH, reader, id.digest()).orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        byte[] content = found.length() <= Chunks.CHUNK_BYTES
                ? found.content().array()
                : Chunks.read(connection, id.digest(), found.length())
                        .orElseThrow(
                                () -> StoreException.damaged("Chunks of branch " + id + " are missing or cut short"));
        return Optional.of(BranchCodec.decode(id, found.nodeName(), found.preparedAt(), content)
                .in(found.state()));
    }
}
