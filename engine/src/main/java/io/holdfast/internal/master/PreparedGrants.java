package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.InFlight;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.work.Background;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The messages that other nodes' prepared Branches hold. A stored message is marked in its row, like any that a Branch
 * holds. A non-persistent message is in no Branch's record, so this class remembers it until the decision.
 */
final class PreparedGrants {
    private final StoreContext context;
    private final ChangeWriter writer;
    private final Supplier<CompletableFuture<Void>> drainAll;
    private final Map<BranchId, List<GrantedMessage>> nonPersistent = new ConcurrentHashMap<>();

    PreparedGrants(StoreContext context, ChangeWriter writer, Supplier<CompletableFuture<Void>> drainAll) {
        this.context = context;
        this.writer = writer;
        this.drainAll = drainAll;
    }

    void hold(GrantedMessage granted, BranchId branch) {
        granted.inQueue((queue, message) -> {
            queue.move(message, message.envelope().persistent() ? InFlight.Place.HELD : InFlight.Place.UNSETTLED);
            if (!message.envelope().persistent()) {
                nonPersistent
                        .computeIfAbsent(branch, unused -> Collections.synchronizedList(new ArrayList<>()))
                        .add(granted);
            }
        });
    }

    void settle(BranchId branch, boolean committed) {
        List<GrantedMessage> held = nonPersistent.remove(branch);
        if (held != null && committed) {
            List<MessageRef> refs = held.stream().flatMap(GrantedMessage::ref).toList();
            Background.run("Removing non-persistent messages", writer.write(Change.of(List.of(), refs)));
        } else if (held != null) {
            held.forEach(granted ->
                    granted.inQueue((queue, message) -> queue.rolledBack(List.of(new DispatchQueue.RolledBack(
                            message.withDeliveryCount(granted.terms().count()), null)))));
        }
    }

    /** Drops the messages of a Branch whose decision came before the news of its prepare. They may have been consumed. */
    void sweep() {
        for (BranchId branch : List.copyOf(nonPersistent.keySet())) {
            if (context.store()
                    .branch(branch)
                    .filter(found -> found.state() == Branch.State.PREPARED)
                    .isEmpty()) {
                Background.run(
                        "Checking held messages",
                        drainAll.get()
                                .thenCompose(drained -> writer.write(Change.FENCE_ONLY))
                                .thenRun(() -> settle(branch, true)));
            }
        }
    }
}
