package io.holdfast.simulation;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.write.InboxWriter;
import java.util.function.Consumer;
import java.util.function.Function;

/** One node's way to the database, and its session there. */
final class Connection {
    final MemoryDatabase database;
    private final Wire wire;
    private volatile String session = "";

    Connection(MemoryDatabase database, Wire wire) {
        this.database = database;
        this.wire = wire;
    }

    <T> T read(String name, Function<Tables, T> query) {
        return wire.call(name, false, () -> query.apply(database.tables()));
    }

    <T> T update(String name, Function<Tables, T> work) {
        return wire.call(name, true, () -> database.transact(null, null, null, null, work));
    }

    void write(String name, Lease lease, Batch batch, Consumer<Tables> work) {
        wire.call(
                name,
                true,
                () -> database.transact(lease, batch, null, null, tables -> {
                    work.accept(tables);
                    return true;
                }));
    }

    void post(String writer, InboxBatch batch, Consumer<Tables> work) {
        wire.call(
                "post",
                true,
                () -> database.transact(null, null, InboxWriter.nodeOf(writer), batch.change(), tables -> {
                    work.accept(tables);
                    return true;
                }));
    }

    /** Reconnects if the last session has gone. */
    String session() {
        if (!database.sessions.contains(session)) {
            session = database.newId();
            database.sessions.add(session);
        }
        return session;
    }

    void dropSession() {
        database.sessions.remove(session);
    }
}
