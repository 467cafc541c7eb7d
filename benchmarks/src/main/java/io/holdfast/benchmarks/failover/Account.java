package io.holdfast.benchmarks.failover;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sets what the nodes were told against what the store holds at the end. */
final class Account {
    private static final int MOST_FINDINGS = 20;

    private final Map<String, Event.Type> sends = new HashMap<>();
    private final Set<String> consumed = new HashSet<>();
    private final Set<String> unordered = new HashSet<>();
    private final Set<String> found = new HashSet<>();
    private final Map<String, Long> lastFound = new HashMap<>();
    private final List<String> findings = new ArrayList<>();
    private final SubscriptionAccount subscriptions = new SubscriptionAccount();
    private int checkedForOrder;
    private int owedToNewSubscriptions;

    static String id(String producer, long number) {
        return producer + "/" + number;
    }

    synchronized void hear(Event event) {
        String id = event.subject();
        switch (event.type()) {
            case SENDING, SENT, REFUSED -> sends.put(id, event.type());
            case RECOVERED -> unordered.add(id);
            case CONSUMED -> note(!consumed.add(id), id, "was confirmed as consumed twice");
            default -> subscriptions.hear(event);
        }
    }

    List<SubscriptionAccount.Made> newSubscriptions() {
        return subscriptions.tried();
    }

    /** For all that a new subscription holds. */
    synchronized void find(SubscriptionAccount.Made subscription, List<String> held) {
        Set<String> distinct = new HashSet<>();
        held.forEach(id -> note(!distinct.add(id), id, "is twice in " + subscription.name()));
        for (String id : subscriptions.owedTo(subscription)) {
            note(!distinct.contains(id), id, "is lost for " + subscription.name());
            owedToNewSubscriptions++;
        }
    }

    /** For each message of a route's output, in the order of delivery. */
    synchronized void find(String id, boolean inOrder) {
        Event.Type outcome = sends.get(id);
        note(!found.add(id), id, "is there twice");
        note(outcome == null, id, "was never sent");
        note(outcome == Event.Type.REFUSED, id, "was refused, but stored");

        if (inOrder && outcome == Event.Type.SENT && !unordered.contains(id)) {
            String[] parts = id.split("/", 2);
            long number = Long.parseLong(parts[1]);
            Long last = lastFound.put(parts[0], number);
            note(last != null && last > number, id, "came after number " + last);
            checkedForOrder++;
        }
    }

    synchronized void note(boolean wrong, String subject, String what) {
        if (wrong && findings.size() < MOST_FINDINGS) {
            findings.add(subject + " " + what);
        }
    }

    synchronized void throwFindings() {
        if (!findings.isEmpty()) {
            throw new IllegalStateException("A promise was broken: " + findings);
        }
    }

    /** {@code unknown} counts the sends whose node ended, or lost the database, before it learned the outcome. */
    record Balance(
            int confirmed,
            int refused,
            int unknown,
            int consumed,
            int checkedForOrder,
            int newSubscriptions,
            int owedToNewSubscriptions,
            List<String> findings) {
        Balance orThrow() {
            if (!findings.isEmpty()) {
                throw new IllegalStateException("A promise was broken: " + this);
            }
            return this;
        }
    }

    synchronized Balance close() {
        sends.forEach((id, outcome) ->
                note((outcome == Event.Type.SENT || consumed.contains(id)) && !found.contains(id), id, "is lost"));
        return new Balance(
                Collections.frequency(sends.values(), Event.Type.SENT),
                Collections.frequency(sends.values(), Event.Type.REFUSED),
                Collections.frequency(sends.values(), Event.Type.SENDING),
                consumed.size(),
                checkedForOrder,
                subscriptions.tried().size(),
                owedToNewSubscriptions,
                List.copyOf(findings));
    }
}
