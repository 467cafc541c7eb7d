package io.holdfast.internal.client;

import io.holdfast.internal.message.EncodedMessage;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.SingleStore;
import io.holdfast.internal.node.StoreAccess;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads or changes the queue message that has an id, as the session's transaction sees it. */
record MessageById(HoldfastSession session, String id) {
    /** A message that moves meanwhile, as a delayed one does when it falls due, is looked for again. */
    private static final int MAX_ATTEMPTS = 3;

    private static final String NEEDS_MASTER =
            "On a journal, or with standbyConsumes=false, only the master changes a stored message.";

    Optional<Message> find() throws JMSException {
        return session.mode().within(transaction -> {
            Optional<Change.Add> own = transaction.findSent(id);
            if (own.isPresent()) {
                return loader().read(own.get().destination(), own.get().envelope(), 0);
            }
            for (int attempt = 0; attempt < MAX_ATTEMPTS && !transaction.hasDeleted(key()); attempt++) {
                Position at = locate().orElse(null);
                if (at == null) {
                    break;
                }
                StoredMessage row = loader().rowAt(at).orElse(null);
                Optional<Message> message = row == null ? Optional.empty() : loader().read(row);
                if (message.isPresent()) {
                    return message;
                }
            }
            return Optional.empty();
        });
    }

    /** Gives the stored message the body of {@code other}, or deletes the stored message if {@code other} is null. */
    boolean change(@Nullable Message other) throws JMSException {
        EncodedMessage body = other == null ? null : session.client().messages().encode(other);
        session.mode().checkTransactionSize();
        return session.mode().within(transaction -> {
            Change.Add own = transaction.findSent(id).orElse(null);
            if (own != null) {
                return ensure(transaction.amend(own, body == null ? null : own.with(withBody(own.envelope(), body))));
            }
            Delivery claim = transaction.hasDeleted(key()) ? null : claim().orElse(null);
            if (claim == null) {
                return false;
            }
            boolean taken = false;
            try {
                StoredMessage old = claim.stored();
                Change.Add replacement =
                        body == null ? null : Change.Add.as(old).with(withBody(old.envelope(), body));
                taken = transaction.delete(claim);
                return ensure(taken && (replacement == null || transaction.send(replacement)));
            } finally {
                if (!taken) {
                    claim.putBackUnseen();
                }
            }
        });
    }

    private Optional<Delivery> claim() throws JMSException {
        if (node().brokers() instanceof SingleStore single) {
            node().at(single.broker()).checkReachesQueues(NEEDS_MASTER);
        }
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Position at = locate().orElse(null);
            if (at == null) {
                break;
            }
            try {
                StoreAccess home = node().homeOf(at.destination());
                Optional<Delivery> claim = home.claim(at, NEEDS_MASTER);
                if (claim.isPresent()) {
                    return claim;
                }
            } catch (StoreException e) {
                e.rethrowUnless(StoreException.Kind.CONFLICT);
                throw JmsErrors.illegalState("Message %s cannot be changed now: %s".formatted(id, e.getMessage()));
            }
        }
        return Optional.empty();
    }

    private Optional<Position> locate() {
        if (id == null) {
            return Optional.empty();
        }
        return node().search(store -> {
            // A change of the message may have been committed to the inbox a moment ago.
            store.catchUp();
            return locateIn(store).or(() -> {
                store.awaitInbox();
                return locateIn(store);
            });
        });
    }

    /** A dead letter that has yet to be forwarded to its queue's store is not found. */
    private Optional<Position> locateIn(StoreAccess at) {
        return at.query(store -> store.locate(key())).stream()
                .filter(found -> found.destination().kind() == DestinationName.Kind.QUEUE
                        && node().homeOf(found.destination()).broker().equals(at.broker()))
                .findFirst();
    }

    private static Envelope withBody(Envelope old, EncodedMessage body) throws JMSException {
        return old.with(
                Bytes.wrap(Messages.forBodyOf(old.headers().array(), body.headers())),
                new Body.Inline(Bytes.wrap(body.body())));
    }

    private static boolean ensure(boolean taken) throws JMSException {
        if (!taken) {
            throw TransactionalMode.ended();
        }
        return true;
    }

    private String key() {
        return Envelope.idKey(String.valueOf(id));
    }

    private MessageLoader loader() {
        return session.client().loader();
    }

    private Node node() {
        return session.client().node();
    }
}
