package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.PendingReceive;
import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport.Demand;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.selector.Selector;
import jakarta.jms.InvalidSelectorException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Another node's consumer, as the master's queue sees it. The NodeProxies' lock guards this class, but not its Credits. */
final class ConsumerProxy {
    private final long id;
    private final NodeProxy node;
    private final LocalMaster master;
    private final QueueConsumer consumer = new QueueConsumer(Selector.ALL);
    private @Nullable Credit credit;

    ConsumerProxy(long id, NodeProxy node, LocalMaster master) {
        this.id = id;
        this.node = node;
        this.master = master;
    }

    QueueConsumer consumer() {
        return consumer;
    }

    void demand(Demand demand, ReceiveSource source) throws InvalidSelectorException {
        if (credit == null || credit.id != demand.credit()) {
            endCredit();
            consumer.describe(Selector.parse(demand.selector()), demand.exclusive(), node.name());
            credit = new Credit(demand.credit(), source);
        }
        credit.raise(demand);
    }

    void endCredit(long ofId) {
        if (credit != null && credit.id == ofId) {
            endCredit();
        }
    }

    void endCredit() {
        if (credit != null) {
            credit.cancel();
            credit = null;
        }
    }

    void close() {
        endCredit();
        consumer.close();
    }

    /** Asks the queue for one message after another, for as long as the Demand allows. */
    private final class Credit implements PendingReceive {
        private final long id;
        private final ReceiveSource source;
        private volatile @Nullable DispatchQueue queue;
        private volatile boolean ended;
        private long granted;
        private long needed;
        private long limit;
        private boolean noWait;
        private boolean asking;

        /** The value of {@link #needed} for which the inbox has been drained. */
        private long drainedFor;

        Credit(long id, ReceiveSource source) {
            this.id = id;
            this.source = source;
        }

        void raise(Demand demand) {
            boolean begins;
            synchronized (this) {
                needed = demand.needed();
                limit = demand.limit();
                noWait = demand.noWait();
                begins = !asking && granted < limit;
                asking |= begins;
            }
            if (begins) {
                ask();
            } else {
                review();
            }
        }

        void cancel() {
            synchronized (this) {
                ended = true;
            }
            review();
        }

        private void review() {
            DispatchQueue current = queue;
            if (current != null) {
                current.reviewRequests();
            }
        }

        private void ask() {
            if (ended) {
                return;
            }
            source.queueIn(master)
                    .map(master.epoch()::queue)
                    .ifPresentOrElse(
                            found -> {
                                queue = found;
                                found.receive(this);
                            },
                            () -> askAfter(source.establish(master.broker())));
        }

        private void askAfter(CompletableFuture<Void> step) {
            master.proxies().whenDone(step, (done, failure) -> {
                if (failure == null) {
                    ask();
                } else {
                    fail(StoreException.of(failure));
                }
            });
        }

        @Override
        public QueueConsumer consumer() {
            return consumer;
        }

        @Override
        public boolean isRemote() {
            return true;
        }

        @Override
        public synchronized boolean isPrefetch() {
            return granted >= needed;
        }

        @Override
        public synchronized boolean isNoWait() {
            return noWait && granted < needed;
        }

        @Override
        public boolean hasEnded() {
            return ended;
        }

        @Override
        public boolean endWith(StoredMessage message, int count, Bytes body) {
            DispatchQueue from = requireNonNull(queue);
            boolean more;
            synchronized (this) {
                StoredMessage carried = message.envelope().persistent() ? null : NodeProxy.withBody(message, body);
                if (ended
                        || !node.lend(
                                new Notice.Lent(id, ConsumerProxy.this.id, granted + 1, count, carried),
                                from,
                                message)) {
                    return false;
                }
                more = ++granted < limit;
                asking = more;
            }
            if (more) {
                from.receive(this);
            }
            return true;
        }

        /** A message whose send has returned may still be in the inbox, so the queue is asked again after a drain. */
        @Override
        public synchronized void endEmpty() {
            if (drainedFor == needed) {
                end(new Notice.Done(id));
            } else {
                drainedFor = needed;
                master.proxies().run(() -> askAfter(master.epoch().drain().drainedAnew(false)));
            }
        }

        @Override
        public void endForRetry() {
            master.proxies().run(this::ask);
        }

        @Override
        public synchronized void fail(StoreException failure) {
            end(NodeProxy.failed(id, failure));
        }

        private void end(Notice notice) {
            if (!ended) {
                ended = true;
                node.reply(notice);
            }
        }
    }
}
