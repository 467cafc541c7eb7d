package io.holdfast.internal.node;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.Question;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Answers another node's Questions, each after a drain of the inbox. */
record CallHandler(NodeProxy node, LocalMaster master) {
    private static final long MAX_PAGE_BYTES = 512 << 10;

    /** @param before the node's messages are back in their queues when this completes */
    void answer(ConsumerReport.Call call, CompletableFuture<Void> before) {
        CompletableFuture<Void> ready =
                CompletableFuture.allOf(before, master.epoch().drain().drainedAnew(false));
        // On the proxies' turn, which comes after the reports that the drain has brought.
        master.proxies().whenDone(ready, (drained, early) -> {
            CompletableFuture<Void> answered =
                    early == null ? answer(call.id(), call.question()) : CompletableFuture.failedFuture(early);
            Background.whenDone(answered, (done, failure) -> {
                if (failure != null) {
                    node.reply(NodeProxy.failed(call.id(), failure));
                }
            });
        });
    }

    private CompletableFuture<Void> answer(long id, Question question) {
        try {
            if (question instanceof Question.Claim claim) {
                return master.claim(claim.position()).thenAccept(found -> lend(id, found));
            }
            if (question instanceof Question.Browse browse) {
                Position after = browse.after();
                return browse(
                        id,
                        after.destination(),
                        Selector.parse(browse.selector()),
                        new Browse.Cursor(after.lane(), after.sequence()));
            }
            CompletableFuture<Void> done = question instanceof Question.Unsubscribe ending
                    ? unsubscribe(ending.subscription())
                    : CompletableFuture.completedFuture(null);
            return done.thenRun(() -> node.reply(new Notice.Done(id)));
        } catch (JMSException e) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.CONFLICT, String.valueOf(e.getMessage()), e));
        }
    }

    private void lend(long id, Optional<Delivery> found) {
        Delivery claim = found.orElse(null);
        if (claim == null) {
            node.reply(new Notice.Done(id));
        } else if (!node.lend(
                new Notice.Lent(id, 0, 1, claim.count(), null),
                ((Receipt.Local) claim.receipt()).queue(),
                claim.stored())) {
            claim.putBackUnseen();
        }
    }

    private CompletableFuture<Void> unsubscribe(Subscription subscription) throws JMSException {
        Runnable release = master.broker().brokers().consumers().reserve(subscription.key());
        return master.write(Change.recording(subscription.in(Subscription.State.ENDED)))
                .whenComplete((ended, failure) -> release.run());
    }

    /** Passes over empty lanes, since each answer costs the node a round trip. */
    private CompletableFuture<Void> browse(long id, DestinationName queue, Selector selector, Browse.Cursor from) {
        return Browse.waiting(master, queue, selector, from).thenCompose(page -> {
            if (page.messages().isEmpty()
                    && page.next().lane() < from.lane()
                    && page.next().lane() >= 0) {
                return browse(id, queue, selector, page.next());
            }
            List<CompletableFuture<StoredMessage>> whole = new ArrayList<>();
            long bytes = 0;
            for (Iterator<StoredMessage> each = page.messages().iterator();
                    each.hasNext() && bytes < MAX_PAGE_BYTES; ) {
                StoredMessage message = each.next();
                Envelope envelope = message.envelope();
                bytes += envelope.weight()
                        + (envelope.persistent() ? 0L : envelope.body().length());
                whole.add(
                        envelope.persistent()
                                ? CompletableFuture.completedFuture(message)
                                : master.reader()
                                        .readBody(envelope.body())
                                        .thenApply(body -> NodeProxy.withBody(message, body)));
            }
            Browse.Cursor next = whole.size() == page.messages().size()
                    ? page.next()
                    : Browse.Cursor.past(page.messages().get(whole.size() - 1));
            return Futures.all(whole.stream())
                    .thenRun(() -> node.reply(new Notice.Page(
                            id, whole.stream().map(CompletableFuture::join).toList(), next.lane(), next.after())));
        });
    }
}
