package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.Question;
import io.holdfast.internal.request.Registration;
import io.holdfast.internal.settings.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's registrations, and its calls that wait for the master's answer. The RemoteMaster's lock guards this class. */
final class RemoteCalls {
    private record Pending(Question question, long askedAtNanos, CompletableFuture<Answer> result) {}

    /** The master's Notice, and the row that has brought it. */
    record Answer(Notice notice, Grant.Row row) {}

    private record Registered(long id, Registration registration, CompletableFuture<Void> accepted) {
        ConsumerReport.Register item() {
            return new ConsumerReport.Register(id, registration, accepted.isDone());
        }
    }

    private final Broker broker;
    private final ReportWriter reports;
    private final Map<Long, Pending> calls = new LinkedHashMap<>();
    private final Map<Registration, Registered> registrations = new LinkedHashMap<>();
    private final Map<Long, Registered> byId = new HashMap<>();
    private final Set<Long> unanswered = new LinkedHashSet<>();

    RemoteCalls(Broker broker, ReportWriter reports) {
        this.broker = broker;
        this.reports = reports;
    }

    boolean isEmpty() {
        return calls.isEmpty() && registrations.isEmpty();
    }

    boolean awaitsAnswers() {
        return !calls.isEmpty() || !unanswered.isEmpty();
    }

    /** Says whether a call has waited for longer than that. */
    boolean isSlowerThan(Duration limit) {
        return calls.values().stream()
                .limit(1)
                .anyMatch(call -> broker.clock().nanoTime() - call.askedAtNanos() > limit.toNanos());
    }

    CompletableFuture<Answer> call(Question question) {
        long id = reports.newId();
        Pending pending = new Pending(question, broker.clock().nanoTime(), new CompletableFuture<>());
        calls.put(id, pending);
        reports.add(new ConsumerReport.Call(id, question));
        return pending.result();
    }

    /** Does nothing for a registration that is there already. */
    CompletableFuture<Void> register(Registration registration, boolean accepted) {
        Registered known = registrations.get(registration);
        if (known == null) {
            known = new Registered(
                    reports.newId(),
                    registration,
                    accepted ? CompletableFuture.completedFuture(null) : new CompletableFuture<>());
            registrations.put(registration, known);
            byId.put(known.id(), known);
            if (!accepted) {
                unanswered.add(known.id());
            }
            reports.add(known.item());
        }
        return known.accepted().copy();
    }

    long idOf(@Nullable Registration registration) {
        Registered known = registrations.get(registration);
        return known == null ? 0 : known.id();
    }

    void release(Registration registration) {
        Registered known = registrations.get(registration);
        if (known != null) {
            forget(known, new StoreException(StoreException.Kind.UNAVAILABLE, "The consumer has been closed"));
            reports.add(new ConsumerReport.Release(known.id()));
        }
    }

    private void forget(Registered known, StoreException reason) {
        registrations.remove(known.registration());
        byId.remove(known.id());
        unanswered.remove(known.id());
        known.accepted().completeExceptionally(reason);
    }

    List<Notice> registered() {
        return registrations.values().stream()
                .<Notice>map(known -> new Notice.Registered(known.id(), known.registration()))
                .toList();
    }

    void restate() {
        registrations.values().forEach(known -> reports.add(known.item()));
        calls.forEach((id, call) -> reports.add(new ConsumerReport.Call(id, call.question())));
    }

    /** Returns false if nobody waits for the answer. */
    boolean answered(Answer answer) {
        long id = answer.notice().id();
        Pending call = calls.remove(id);
        if (call != null) {
            return call.result().complete(answer);
        }
        Registered known = byId.get(id);
        if (known != null) {
            unanswered.remove(id);
            known.accepted().complete(null);
        }
        return known != null;
    }

    /** Returns the registration that the master has refused, if it was one. */
    Optional<Registration> failed(long id, StoreException failure) {
        Optional.ofNullable(calls.remove(id)).ifPresent(call -> call.result().completeExceptionally(failure));
        Optional<Registered> refused = Optional.ofNullable(byId.get(id));
        refused.ifPresent(known -> forget(known, failure));
        return refused.map(Registered::registration);
    }

    void failOverdue() {
        Duration timeout = broker.settings().millis(Setting.CALL_TIMEOUT_MILLIS);
        while (isSlowerThan(timeout)) {
            long id = calls.keySet().iterator().next();
            boolean changes = requireNonNull(calls.get(id)).question() instanceof Question.Unsubscribe;
            failed(
                    id,
                    new StoreException(
                            changes ? StoreException.Kind.OUTCOME_UNKNOWN : StoreException.Kind.UNAVAILABLE,
                            "No master has answered within callTimeoutMillis. "
                                    + broker.status().summary()));
        }
    }

    /** Has each caller ask this node instead. A client id must be checked against those that the epoch has inherited. */
    void promoted() {
        StoreException moved = new StoreException(StoreException.Kind.NOT_MASTER, "The master has changed");
        List.copyOf(calls.keySet()).forEach(id -> failed(id, moved));
        for (long id : List.copyOf(unanswered)) {
            Registered known = requireNonNull(byId.get(id));
            if (known.registration() instanceof Registration.ClientId) {
                forget(known, moved);
            } else {
                known.accepted().complete(null);
            }
        }
        unanswered.clear();
    }
}
