package io.holdfast.internal.node;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.Registration;
import jakarta.jms.JMSException;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Another node's registrations. Each stands in the master's own ConsumerRegistry, so one set of rules covers all nodes.
 * The NodeProxies' lock guards this class.
 */
final class RegistrationProxies {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final class Use {
        final Runnable release;
        final @Nullable Receiver receiver;

        @Nullable
        Grant row;

        Use(Runnable release, @Nullable Receiver receiver) {
            this.release = release;
            this.receiver = receiver;
        }
    }

    private final NodeProxy node;
    private final LocalMaster master;
    private final ConsumerRegistry registry;
    private final NavigableMap<Long, Use> uses = new TreeMap<>();

    /** The client ids that wait until it is known whether their present owners live. */
    private final Set<Long> contested = new HashSet<>();

    RegistrationProxies(NodeProxy node, LocalMaster master) {
        this.node = node;
        this.master = master;
        this.registry = master.broker().brokers().consumers();
    }

    /** Returns false if the registration cannot stand beside this node's own, or is there already. */
    boolean inherit(Notice.Registered registered, Grant row) {
        try {
            if (!uses.containsKey(registered.id())) {
                open(registered.id(), registered.registration(), true).row = row;
                return true;
            }
        } catch (JMSException e) {
            LOG.log(Level.DEBUG, "A registration of another node is not taken over", e);
        }
        return false;
    }

    void register(ConsumerReport.Register asked) {
        register(asked, asked.registration() instanceof Registration.ClientId);
    }

    private void register(ConsumerReport.Register asked, boolean mayContest) {
        long id = asked.id();
        Use use = uses.get(id);
        if (use != null && use.row != null && asked.confirmed()) {
            return;
        }
        try {
            confirm(asked, use != null ? use : open(id, asked.registration(), asked.confirmed()));
        } catch (JMSException e) {
            if (!mayContest) {
                node.reply(new Notice.Failed(id, StoreException.Kind.CONFLICT, String.valueOf(e.getMessage())));
            } else if (contested.add(id)) {
                master.proxies().whenDone(master.proxies().watch().checkAll(), (checked, failure) -> {
                    if (contested.remove(id)) {
                        register(asked, false);
                    }
                });
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // The registration may have been released meanwhile.
    private void confirm(ConsumerReport.Register asked, Use use) {
        Runnable record = () -> {
            master.epoch().grants().delete(Stream.ofNullable(use.row).toList());
            use.row = node.write(new Notice.Registered(asked.id(), asked.registration()))
                    .orElse(null);
        };
        if (use.receiver == null) {
            record.run();
            return;
        }
        master.proxies().whenDone(use.receiver.source().establish(master.broker()), (established, failure) -> {
            if (uses.get(asked.id()) == use && failure == null) {
                record.run();
            } else if (uses.get(asked.id()) == use) {
                master.epoch().grants().delete(release(asked.id()));
                node.reply(NodeProxy.failed(asked.id(), failure));
            }
        });
    }

    private Use open(long id, Registration registration, boolean confirmed) throws JMSException {
        Use use;
        if (registration instanceof Registration.ClientId client) {
            registry.claimClientId(client.id(), node.instance(), confirmed);
            use = new Use(() -> registry.releaseClientId(client.id(), node.instance()), null);
        } else if (registration instanceof Registration.Temporary temporary) {
            registry.addTemporary(temporary.name());
            use = new Use(
                    () -> {
                        registry.local().removeTemporary(temporary.name());
                        master.epoch().drop(temporary.name());
                    },
                    null);
        } else {
            Receiver receiver = registry.subscribeForOtherNode((Registration.Subscriber) registration);
            use = new Use(
                    () -> {
                        receiver.close();
                        receiver.source()
                                .queueIn(master)
                                .filter(queue -> !registry.local().exists(queue))
                                .ifPresent(master.epoch()::drop);
                    },
                    receiver);
        }
        uses.put(id, use);
        return use;
    }

    Optional<ReceiveSource> sourceOf(long id) {
        return Optional.ofNullable(uses.get(id)).map(use -> use.receiver).map(Receiver::source);
    }

    /** Returns the row to delete, if there is one. */
    List<Grant> release(long id) {
        contested.remove(id);
        Use use = uses.remove(id);
        if (use == null) {
            return List.of();
        }
        use.release.run();
        return Stream.ofNullable(use.row).toList();
    }

    /** The newest go first, so that a temporary topic outlasts its subscribers. */
    List<Grant> releaseAllBut(Set<Long> kept) {
        contested.retainAll(kept);
        return List.copyOf(uses.descendingKeySet()).stream()
                .filter(id -> !kept.contains(id))
                .flatMap(id -> release(id).stream())
                .toList();
    }
}
