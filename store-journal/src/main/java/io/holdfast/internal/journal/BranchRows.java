package io.holdfast.internal.journal;

import io.holdfast.internal.log.Draft;
import io.holdfast.internal.log.Fields;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchCodec;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The records of prepared Branches. */
final class BranchRows {
    private BranchRows() {}

    static Bytes keyOf(BranchId id) {
        return Table.BRANCH.key(id.toString());
    }

    private static Bytes noteOf(Branch branch) {
        return new Fields()
                .text(branch.nodeName())
                .int64(branch.preparedAt())
                .text(branch.state().name())
                .bytes();
    }

    static BranchSummary summary(Bytes key, Bytes note) {
        ByteBuffer in = Fields.reading(note);
        BranchId id = BranchId.parse(Table.nameIn(key));
        return new BranchSummary(id, Fields.readText(in), in.getLong(), Branch.State.valueOf(Fields.readText(in)));
    }

    static void insert(Draft draft, Branch branch) {
        if (draft.note(keyOf(branch.id())) != null) {
            throw StoreException.rejected("Branch " + branch.id() + " exists already");
        }
        draft.put(keyOf(branch.id()), noteOf(branch), Bytes.wrap(BranchCodec.encode(branch)));
    }

    /** A Branch is decided once. */
    static void end(Draft draft, Branch branch) {
        Bytes key = keyOf(branch.id());
        Bytes note = draft.delete(key);
        BranchSummary found = note == null ? null : summary(key, note);
        if (found == null
                || found.state() != Branch.State.PREPARED
                || !branch.wasPrepared(found.nodeName(), found.preparedAt())) {
            throw StoreException.rejected("Branch " + branch.id() + " is not prepared");
        }
    }

    static void decide(Draft draft, InboxEntry.Decision decision) {
        end(draft, decision.branch());
        if (decision.heuristic()) {
            Branch.State state = decision.committed() ? Branch.State.HEURISTIC_COMMIT : Branch.State.HEURISTIC_ROLLBACK;
            insert(draft, decision.branch().in(state));
        }
    }

    static boolean forget(Draft draft, BranchId id) {
        Bytes note = draft.note(keyOf(id));
        return note != null
                && summary(keyOf(id), note).state() != Branch.State.PREPARED
                && draft.delete(keyOf(id)) != null;
    }

    static List<BranchSummary> list(View view) {
        return view.scan(Table.BRANCH.all(), View.ALL).stream()
                .map(entry -> summary(entry.key(), entry.note()))
                .toList();
    }

    static boolean has(View view, BranchId id) {
        return view.get(keyOf(id)) != null;
    }

    static Optional<Branch> find(View view, BranchId id) {
        return Optional.ofNullable(view.get(keyOf(id))).map(entry -> {
            BranchSummary about = summary(entry.key(), entry.note());
            byte[] content = Fields.readRest(view.content(entry)).array();
            return BranchCodec.decode(id, about.nodeName(), about.preparedAt(), content)
                    .in(about.state());
        });
    }
}
