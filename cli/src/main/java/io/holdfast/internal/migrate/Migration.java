package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.message.BodyTooLargeException;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * Moves the messages of one destination after another, in their order, each exactly once. A message that cannot arrive
 * whole stays at the source.
 *
 * @param idle a destination counts as drained once it has yielded nothing for this long
 */
public record Migration(
        Source source,
        List<StoreAdmin> stores,
        Function<DestinationName, StoreAdmin> homes,
        Duration idle,
        int maxBodyBytes) {
    private static final int MESSAGES_AT_ONCE = 200;
    private static final long BYTES_AT_ONCE = 4 << 20;
    private static final long MORE_MILLIS = 50;
    private static final int TRANSACTIONS_IN_THE_INBOX = 50;
    private static final Duration BODY_GRACE = Duration.ofHours(1);

    /**
     * The outcome for one queue or subscription.
     *
     * @param left what the source still counts, such as scheduled messages and those that have stayed
     * @param stopped whether the messages that have stayed keep the rest from being read or named
     */
    public record Drained(String destination, long messages, long left, List<Stayed> stayed, boolean stopped) {}

    /**
     * A message that could not arrive whole.
     *
     * @param keepsItsPlace whether a later run can move the message, so that no other may overtake it
     */
    public record Stayed(String id, String reason, boolean keepsItsPlace) {}

    /** The destinations to drain, as the options name them. */
    public record Wanted(boolean all, List<String> queues, List<String> subscriptions) {}

    public void run(Wanted wanted, LongConsumer progress, Consumer<Drained> results) throws JMSException {
        try {
            try (XAConnection connection = source.connect()) {
                XAResource resource = connection.createXASession().getXAResource();
                for (StoreAdmin store : stores) {
                    commitsIn(store).recover(resource);
                }
            }
            for (SourceDestination origin : new Selection(source, stores, homes).of(wanted)) {
                StoreAdmin target = homes.apply(origin.destination());
                // Messages that an earlier run left in the inbox must not be overtaken.
                target.master().awaitInbox();
                List<Stayed> stayed = new ArrayList<>();
                long moved = drain(origin, target, stayed, progress);
                target.master().awaitInbox();
                long left = Math.max(stayed.size(), source.countAfterDrain(origin));
                boolean stopped = mustStop(origin, stayed) && left > stayed.size();
                results.accept(new Drained(origin.toString(), moved, left, stayed, stopped));
            }
            if (wanted.all()) {
                reportScheduled(results);
            }
        } catch (XAException e) {
            String reason = requireNonNullElse(e.getCause(), e).getMessage();
            String problem = "The source has failed with XA error %s: %s. Run this again: nothing is lost."
                    .formatted(e.errorCode, reason);
            throw (JMSException) new JMSException(problem).initCause(e);
        }
    }

    private boolean mustStop(SourceDestination origin, List<Stayed> stayed) {
        return stayed.size() >= source.maxLeftBehind(origin)
                || (!stayed.isEmpty() && stayed.get(stayed.size() - 1).keepsItsPlace());
    }

    private void reportScheduled(Consumer<Drained> results) throws JMSException {
        List<String> ids = source.scheduledApart();
        List<Stayed> named = ids.stream()
                .limit(Source.MAX_LEFT_BEHIND)
                .map(id -> new Stayed(id, "It is scheduled, and cannot be received before it is due.", false))
                .toList();
        if (!ids.isEmpty()) {
            results.accept(new Drained("the scheduler", 0, ids.size(), named, ids.size() > named.size()));
        }
    }

    private MigrationCommit commitsIn(StoreAdmin store) {
        return new MigrationCommit(store, source.access().url());
    }

    private static DestinationName queueFor(SourceDestination origin, StoreAdmin target) {
        Subscription wanted = origin.subscription();
        if (wanted == null) {
            return DestinationName.queue(origin.name());
        }
        Subscription created = wanted.withId(UUID.randomUUID().toString().replace("-", ""));
        target.master().post(InboxChange.of(new InboxEntry.Subscribe(created)));
        target.master().awaitInbox();
        return target.subscriptions()
                .filter(stored -> stored.key().equals(wanted.key()) && stored.isLike(wanted))
                .findFirst()
                .orElseThrow(() -> StoreException.rejected(
                        "The master has not made the durable %s. See its log.".formatted(origin)))
                .queue();
    }

    private long drain(SourceDestination origin, StoreAdmin target, List<Stayed> stayed, LongConsumer progress)
            throws JMSException, XAException {
        DestinationName queue = queueFor(origin, target);
        MigrationCommit commits = commitsIn(target);
        try (XAConnection connection = source.connect()) {
            SourceConsumer consumer = source.consume(connection, origin);
            XAResource resource = consumer.resource();
            long moved = 0;
            for (long transactions = 1; ; transactions++) {
                Branch intent = commits.open();
                BranchId xid = intent.id();
                resource.start(xid, XAResource.TMNOFLAGS);
                List<Change.Add> adds = receiveSome(consumer, origin, target, queue, stayed);
                consumer.flush(xid);
                resource.end(xid, XAResource.TMSUCCESS);
                if (adds.isEmpty()) {
                    commits.finish(resource, xid);
                    return moved;
                }
                commits.commit(resource, intent, adds);
                moved += adds.size();
                progress.accept(moved);
                if (transactions % TRANSACTIONS_IN_THE_INBOX == 0) {
                    target.master().awaitInbox();
                }
            }
        }
    }

    private List<Change.Add> receiveSome(
            SourceConsumer consumer,
            SourceDestination origin,
            StoreAdmin target,
            DestinationName queue,
            List<Stayed> stayed)
            throws JMSException {
        MessageConverter converter = new MessageConverter(maxBodyBytes);
        List<Change.Add> adds = new ArrayList<>();
        long bytes = 0;
        while (adds.size() < MESSAGES_AT_ONCE
                && bytes < BYTES_AT_ONCE
                && !mustStop(origin, stayed)
                && consumer.next(adds.isEmpty() ? idle.toMillis() : MORE_MILLIS)) {
            Change.Add add;
            try {
                DestinationName sentTo =
                        origin.subscription() == null ? queue : DestinationName.topic(consumer.topic());
                add = new Change.Add(queue, converter.envelopeOf(consumer.read(converter), sentTo));
            } catch (JMSException | RuntimeException e) {
                // The brokers' clients throw either kind of exception for a body that they cannot decode.
                String reason = e instanceof JMSException ? String.valueOf(e.getMessage()) : e.toString();
                stayed.add(new Stayed(consumer.id(), reason, e instanceof BodyTooLargeException));
                continue;
            }
            bytes += add.envelope().weight();
            adds.add(add.needsStaging() ? add.stagedBy(body -> target.store().stage(body, BODY_GRACE)) : add);
            consumer.accept();
        }
        return adds;
    }
}
