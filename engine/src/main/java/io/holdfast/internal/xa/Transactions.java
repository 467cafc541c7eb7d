package io.holdfast.internal.xa;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;

/** Begins and commits transactions for an application's thread, which waits for a bounded time. */
public final class Transactions {
    private Transactions() {}

    public static Transaction begin(Node node) {
        return new Transaction(node.brokers(), node.transactionBudget());
    }

    public static void commit(Node node, Transaction transaction) {
        try {
            awaitReadyFor(node, transaction, Body.MAX_CARRIED_BYTES);
            node.awaitWrite(transaction.commit());
        } catch (Error e) {
            transaction.forfeit();
            throw e;
        }
    }

    /** Rolls the work back if a Store cannot be reached. Work that has received needs its own epoch, and so does not wait. */
    static void awaitReadyFor(Node node, Transaction transaction, long mostCarriedBytes) {
        try {
            for (Broker broker : transaction.storesToPostTo()) {
                node.at(broker).awaitOpen();
            }
            for (Change.Add add : transaction.unstaged(mostCarriedBytes)) {
                transaction.amend(add, node.staged(add));
            }
        } catch (StoreException e) {
            transaction.rollback();
            throw e;
        }
    }
}
