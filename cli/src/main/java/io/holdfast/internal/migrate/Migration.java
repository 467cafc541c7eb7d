package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.message.EncodedMessage;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.store.Body;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.Subscription;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** Moves the messages of one destination after another, in their order, each exactly once. */
public final class Migration {
    private static final int MESSAGES_AT_ONCE = 200;
    private static final long BYTES_AT_ONCE = 4 << 20;
    private static final long MORE_MILLIS = 50;
    private static final int TRANSACTIONS_IN_THE_INBOX = 50;
    private static final Duration BODY_GRACE = Duration.ofHours(1);

    /** {@code left} is what the source still counts, such as scheduled messages. */
    public record Drained(String destination, long messages, long left) {}

    /** Which to drain, as the options name them. */
    public record Wanted(boolean all, List<String> queues, List<String> subscriptions) {}

    private final Source source;
    private final List<StoreAdmin> stores;
    private final Function<DestinationName, StoreAdmin> homes;
    private final Duration idle;
    private final Messages messages = new Messages(List.of());

    /** A destination counts as drained once it has yielded nothing for {@code idle}. */
    public Migration(
            Source source, List<StoreAdmin> stores, Function<DestinationName, StoreAdmin> homes, Duration idle) {
        this.source = source;
        this.stores = stores;
        this.homes = homes;
        this.idle = idle;
    }

    public void run(Wanted wanted, LongConsumer progress, Consumer<Drained> results) throws JMSException {
        try {
            try (XAConnection connection = source.connect()) {
                XAResource resource = connection.createXASession().getXAResource();
                for (StoreAdmin store : stores) {
                    ballotsIn(store).recover(resource);
                }
            }
            List<Stock> stocks = choose(wanted);
            for (Stock stock : stocks) {
                check(stock);
            }
            for (Stock stock : stocks) {
                StoreAdmin target = homeOf(stock);
                // What an earlier run has posted must not be overtaken.
                target.master().awaitInbox();
                long moved = drain(stock, target, progress);
                target.master().awaitInbox();
                results.accept(new Drained(stock.toString(), moved, source.countAfterDrain(stock, moved)));
            }
        } catch (XAException e) {
            throw (JMSException) new JMSException(
                            "The source has failed with XA error %d: %s. Run this again: nothing is lost."
                                    .formatted(
                                            e.errorCode,
                                            requireNonNullElse(e.getCause(), e).getMessage()))
                    .initCause(e);
        }
    }

    private Ballots ballotsIn(StoreAdmin store) {
        return new Ballots(store, source.access().url());
    }

    private StoreAdmin homeOf(Stock stock) {
        Subscription subscription = stock.subscription();
        return homes.apply(subscription == null ? DestinationName.queue(stock.name()) : subscription.topic());
    }

    private List<Stock> choose(Wanted wanted) throws JMSException {
        List<Stock> known = source.survey().orElse(null);
        if (known == null) {
            if (wanted.all() || !wanted.subscriptions().isEmpty()) {
                throw Refusal.wrong("Classic lists its queues and subscriptions only through JMX. Add --jmx URL.");
            }
            return wanted.queues().stream()
                    .map(name -> new Stock(name, name, null, 0, 0))
                    .toList();
        }
        return wanted.all()
                ? known
                : Stream.concat(
                                wanted.queues().stream().map(name -> find(known, name, false)),
                                wanted.subscriptions().stream().map(name -> find(known, name, true)))
                        .toList();
    }

    private static Stock find(List<Stock> known, String argument, boolean subscription) {
        return known.stream()
                .filter(stock -> (stock.subscription() != null) == subscription
                        && stock.argument().equals(argument))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND,
                        "The source has no durable %s '%s'."
                                .formatted(subscription ? "subscription" : "queue", argument)));
    }

    private void check(Stock stock) throws JMSException {
        source.checkIsSafeToDrain(stock);
        if (stock.consumers() > 0) {
            throw Refusal.wrong("The %s has a consumer at the source. Stop it first.".formatted(stock));
        }
        Subscription wanted = stock.subscription();
        if (wanted != null) {
            var unused = Choice.bySelector(wanted.selector());
            if (existing(homeOf(stock), wanted)
                    .filter(other -> !other.isLike(wanted))
                    .isPresent()) {
                throw Refusal.wrong("The store has another durable %s. Remove that one first.".formatted(stock));
            }
        }
    }

    private static Optional<Subscription> existing(StoreAdmin target, Subscription wanted) {
        return target.subscriptions()
                .filter(one -> one.key().equals(wanted.key()))
                .findFirst();
    }

    private static DestinationName queueFor(Stock stock, StoreAdmin target) {
        Subscription wanted = stock.subscription();
        if (wanted == null) {
            return DestinationName.queue(stock.name());
        }
        target.master()
                .post(Change.posting(new Post.Subscribe(
                        wanted.withId(UUID.randomUUID().toString().replace("-", "")))));
        target.master().awaitInbox();
        return existing(target, wanted)
                .orElseThrow(() -> new StoreException(
                        Kind.REJECTED, "The master has not made the durable %s. See its log.".formatted(stock)))
                .queue();
    }

    private long drain(Stock stock, StoreAdmin target, LongConsumer progress) throws JMSException, XAException {
        DestinationName queue = queueFor(stock, target);
        Ballots ballots = ballotsIn(target);
        try (XAConnection connection = source.connect()) {
            source.identify(connection, stock);
            XASession session = connection.createXASession();
            XAResource resource = session.getXAResource();
            MessageConsumer consumer = source.consume(session, stock);
            connection.start();
            long moved = 0;
            for (long transactions = 1; ; transactions++) {
                Branch ballot = ballots.open();
                BranchId xid = ballot.id();
                resource.start(xid, XAResource.TMNOFLAGS);
                List<Change.Add> adds = receiveSome(consumer, stock, target, queue);
                resource.end(xid, XAResource.TMSUCCESS);
                if (adds.isEmpty()) {
                    ballots.finish(resource, xid);
                    return moved;
                }
                ballots.commit(resource, ballot, adds);
                moved += adds.size();
                progress.accept(moved);
                if (transactions % TRANSACTIONS_IN_THE_INBOX == 0) {
                    target.master().awaitInbox();
                }
            }
        }
    }

    private List<Change.Add> receiveSome(
            MessageConsumer consumer, Stock stock, StoreAdmin target, DestinationName queue) throws JMSException {
        List<Change.Add> adds = new ArrayList<>();
        for (long bytes = 0; adds.size() < MESSAGES_AT_ONCE && bytes < BYTES_AT_ONCE; ) {
            Message message = consumer.receive(adds.isEmpty() ? idle.toMillis() : MORE_MILLIS);
            if (message == null) {
                break;
            }
            Change.Add add = new Change.Add(queue, envelopeOf(message, stock));
            bytes += add.envelope().weight();
            adds.add(add.needsStaging() ? add.stagedBy(body -> target.store().stage(body, BODY_GRACE)) : add);
        }
        return adds;
    }

    /** It is stored even if it was not persistent, since this process will not stay. */
    private Envelope envelopeOf(Message foreign, Stock stock) throws JMSException {
        Message own =
                messages.takeOver(foreign, foreign instanceof ObjectMessage object ? source.payloadOf(object) : null);
        Subscription subscription = stock.subscription();
        own.setJMSDestination(
                subscription == null
                        ? new HoldfastQueue(stock.name())
                        : new HoldfastTopic(subscription.topic().name()));
        String id = requireNonNullElseGet(own.getJMSMessageID(), () -> "ID:" + UUID.randomUUID());
        own.setJMSMessageID(id);
        EncodedMessage encoded = messages.encode(own);
        if (encoded.headers().length > Envelope.MAX_HEADER_BYTES) {
            throw new MessageFormatException(
                    "The properties of message %s take %d bytes; the limit is %d. It stays in %s at the source."
                            .formatted(id, encoded.headers().length, Envelope.MAX_HEADER_BYTES, stock));
        }
        String group = Messages.groupOf(own);
        return new Envelope(
                Envelope.idKey(id),
                Math.max(0, Math.min(own.getJMSPriority(), Envelope.MAX_PRIORITY)),
                own.getJMSTimestamp() == 0 ? System.currentTimeMillis() : own.getJMSTimestamp(),
                0,
                own.getJMSExpiration(),
                group == null ? null : Envelope.groupKey(group),
                Bytes.wrap(encoded.headers()),
                new Body.Inline(Bytes.wrap(encoded.body())));
    }
}
