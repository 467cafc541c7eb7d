package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** The table that gives each destination its number. An instance caches the numbers for one Batch's transaction. */
final class Destinations {
    private final Link link;
    private final Map<DestinationName, Integer> committed;
    private final Map<DestinationName, Integer> learned = new HashMap<>();

    Destinations(Link link, Map<DestinationName, Integer> committed) {
        this.link = link;
        this.committed = committed;
    }

    /** Looks the destination up, or makes it. The fence keeps anyone else from taking the same number. */
    void resolve(DestinationName destination) throws SQLException {
        if (committed.containsKey(destination) || learned.containsKey(destination)) {
            return;
        }
        Optional<Integer> found = find(link, destination);
        learned.put(destination, found.isPresent() ? found.get() : insert(destination));
    }

    private int insert(DestinationName destination) throws SQLException {
        int id = 1 + link.queryOne(Sql.LAST_DESTINATION, row -> row.getInt(1)).orElse(0);
        link.update(
                Sql.INSERT_DESTINATION,
                id,
                destination.digest(),
                String.valueOf(destination.kind().code()),
                Bytes.utf8(destination.name()));
        return id;
    }

    /** For a destination that has been resolved. */
    int idOf(DestinationName destination) {
        Integer id = committed.get(destination);
        return id != null ? id : requireNonNull(learned.get(destination));
    }

    /** Their numbers may be given out again. */
    void delete(List<DestinationName> destinations) throws SQLException {
        for (DestinationName destination : destinations) {
            committed.remove(destination);
            learned.remove(destination);
            link.update(Sql.DELETE_DESTINATION, destination.digest());
        }
    }

    /** Returns the numbers that may be cached once the transaction has committed. */
    Map<DestinationName, Integer> learned() {
        return learned;
    }

    void moveHorizons(Writes writes, List<Change.Horizon> horizons) throws SQLException {
        Map<DestinationName, Change.Horizon> latest = new LinkedHashMap<>();
        horizons.forEach(horizon -> latest.put(horizon.destination(), horizon));
        writes.updateEach(
                Sql.MOVE_HORIZON,
                List.copyOf(latest.values()),
                horizon -> Link.values(horizon.sequence(), idOf(horizon.destination())));
    }

    static void lowerHorizons(Link link, long lastSequence) throws SQLException {
        link.update(Sql.LOWER_HORIZONS, lastSequence, lastSequence);
    }

    static long horizon(Link link, DestinationName destination) throws SQLException {
        return link.queryOne(Sql.READ_HORIZON, row -> row.getLong(1), destination.digest())
                .orElse(0L);
    }

    static Optional<Integer> find(Link link, DestinationName destination) throws SQLException {
        return link.queryOne(Sql.FIND_DESTINATION, row -> row.getInt(1), destination.digest());
    }

    static List<Map.Entry<Integer, DestinationName>> all(Link link) throws SQLException {
        return link.query(Sql.LIST_DESTINATIONS, row -> entry(link, row));
    }

    /** Leaves out a number whose destination has been deleted. */
    static Map<Integer, DestinationName> named(Link link, List<Integer> ids) throws SQLException {
        Map<Integer, DestinationName> names = new HashMap<>();
        for (Integer id : new TreeSet<>(ids)) {
            link.queryOne(Sql.READ_DESTINATION, row -> entry(link, row), id)
                    .ifPresent(found -> names.put(id, found.getValue()));
        }
        return names;
    }

    private static Map.Entry<Integer, DestinationName> entry(Link link, ResultSet row) throws SQLException {
        return Map.entry(
                row.getInt(1),
                new DestinationName(
                        DestinationName.Kind.ofCode(row.getString(2).charAt(0)),
                        new String(link.bytes(row, 3).array(), StandardCharsets.UTF_8)));
    }
}
