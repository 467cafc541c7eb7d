package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.request.PauseList;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.store.Register;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** A queue, a durable subscription, or a topic with its durable subscriptions. The master makes each change. */
public record DestinationAdmin(StoreAdmin store, DestinationName name, String title) {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_NAMED = 20;

    /** A change that destroys messages, and has been counted but not yet made. */
    public record Plan(long messages, Function<LongConsumer, Outcome> change) {
        /** Spares the messages that have reached the queue since the count. */
        public Outcome execute(LongConsumer progress) {
            return change.apply(progress);
        }
    }

    /** Says whether the placement records put the destination in this store. A sole store needs no record. */
    boolean isAtHome() {
        Optional<Register.Fact> record = store.store().register().find(Placement.keyOf(name));
        return record.flatMap(Placement::of).map(Placement::store).orElse("").equals(store.name());
    }

    boolean hasMessagesAtMaster() {
        Outcome counted = ask(AdminTask.Verb.COUNT, Choice.ALL, "", done -> {});
        return counted.done() + counted.left() > 0;
    }

    /** Reads the stored messages in the order of delivery, the delayed ones last. */
    public void browse(Choice choice, long limit, int maxBodyBytes, Consumer<MessageInfo> reader) {
        store.messages().browse(holdingMessages(), choice.parsed(), limit, maxBodyBytes, reader);
    }

    public Outcome move(Choice choice, String queue, LongConsumer progress) {
        DestinationName target = Address.queue(queue).destination();
        if (target.equals(name) || target.isTemporary()) {
            throw Refusal.wrong("Messages of %s cannot be moved to %s.".formatted(title, target));
        }
        return ask(AdminTask.Verb.MOVE, choice, queue, progress);
    }

    /** Takes dead or expired messages back to the queue or the subscription that they came from. */
    public Outcome retry(Choice choice, LongConsumer progress) {
        return ask(AdminTask.Verb.RETRY, choice, "", progress);
    }

    /** Deletes what is there now, with no count beforehand. */
    public Outcome delete(Choice choice, LongConsumer progress) {
        return ask(AdminTask.Verb.DELETE, choice, "", progress);
    }

    public Plan planToDelete(Choice choice) {
        return plan(AdminTask.Verb.DELETE, choice);
    }

    public Plan planToRemove() {
        List<Plan> parts = name.isTopic()
                ? store.subscriptions()
                        .filter(durable -> durable.topic().equals(name))
                        .map(durable -> store.destination(durable.queue()).planToRemove())
                        .toList()
                : List.of(plan(AdminTask.Verb.REMOVE, Choice.ALL));
        return new Plan(parts.stream().mapToLong(Plan::messages).sum(), progress -> {
            Outcome all = new Outcome(0, 0, "");
            for (Plan part : parts) {
                Outcome next = part.execute(progress);
                all = new Outcome(all.done() + next.done(), all.left() + next.left(), next.remark());
            }
            if (all.remark().isEmpty() && PauseList.in(store.store().register()).contains(name)) {
                setPaused(false);
            }
            return all;
        });
    }

    private Plan plan(AdminTask.Verb verb, Choice choice) {
        MasterClient.EpochReply count =
                store.master().ask(task(AdminTask.Verb.COUNT, choice, Long.MAX_VALUE, ""), done -> {});
        AdminTask task = task(verb, choice, count.reply().through(), "");
        // Messages that are being delivered count too, since they may be back by then.
        return new Plan(
                count.reply().done() + count.reply().left(),
                progress -> Outcome.of(store.master().askAgain(count, task, progress)));
    }

    /** Returns once a live master, if there is one, has read the change. */
    public void setPaused(boolean paused) {
        if (!paused) {
            checkTopicRuns();
        }
        PauseList.set(store.store().register(), name, paused);
        LOG.log(System.Logger.Level.INFO, "An operator has %s %s".formatted(paused ? "paused" : "resumed", title));
        if (store.master().isLive()) {
            store.master().ask(AdminTask.of(AdminTask.Verb.READ_PAUSES), done -> {});
        }
    }

    private void checkTopicRuns() {
        Set<DestinationName> paused = PauseList.in(store.store().register());
        store.subscriptions()
                .filter(durable -> durable.queue().equals(name) && paused.contains(durable.topic()))
                .findFirst()
                .ifPresent(durable -> {
                    throw Refusal.wrong(
                            "The %s is paused through its %s. Resume the topic.".formatted(title, durable.topic()));
                });
    }

    private Outcome ask(AdminTask.Verb verb, Choice choice, String target, LongConsumer progress) {
        AdminTask task = task(verb, choice, Long.MAX_VALUE, target);
        return Outcome.of(store.master().ask(task, progress).reply());
    }

    private AdminTask task(AdminTask.Verb verb, Choice choice, long through, String target) {
        checkIsOne(choice);
        return new AdminTask(
                verb, holdingMessages(), choice.selector(), choice.idKey(), choice.sequence(), through, target);
    }

    /** A message that was published to a topic has one id in every subscription, and in each of their dead letters. */
    private void checkIsOne(Choice choice) {
        if (choice.messageId().isEmpty() || choice.sequence() != 0) {
            return;
        }
        MessageInspector inspector = store.messages();
        List<StoredMessage> copies = inspector
                .withId(choice.messageId())
                .filter(row -> row.destination().equals(name) && new StoredHeaders(row).isKnownToMatch(choice.parsed()))
                .toList();
        if (copies.size() > 1) {
            String listed = copies.stream()
                    .limit(MAX_NAMED)
                    .map(row -> (row.sequence() + " from " + inspector.originOf(row.envelope()))
                            .replaceFirst(" from $", ""))
                    .collect(Collectors.joining("; "));
            throw Refusal.wrong("The %s has %s messages with that id. Choose one by its sequence: %s."
                    .formatted(title, copies.size(), listed));
        }
    }

    private DestinationName holdingMessages() {
        if (name.isTopic()) {
            throw Refusal.wrong("A topic holds no messages. Name one of its subscriptions.");
        }
        return name;
    }

    @Override
    public String toString() {
        return title;
    }
}
