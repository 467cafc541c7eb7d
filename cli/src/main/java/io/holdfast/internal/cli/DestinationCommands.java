package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Address;
import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.DestinationAdmin;
import io.holdfast.internal.admin.Outcome;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.text.Text;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that have the master change a destination or its messages. */
final class DestinationCommands {
    private static final String OUT_OR_IN_DOUBT = "being delivered, or in doubt";
    private static final String WHOLE_TOPIC = "NAME is a topic, and stands for all its durable subscriptions.";

    private DestinationCommands() {}

    @Command(name = "move", description = "Moves messages to the end of a queue, in their order and under their ids.")
    static int move(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Parameters(
                            index = "1",
                            paramLabel = "TARGET",
                            description = "The queue that gets them. It is made if it is new.")
                    String target,
            @Mixin ChoiceOptions messages) {
        try (Administration admin = call.administration()) {
            Choice choice = messages.choice();
            DestinationAdmin source = admin.destination(destination.address());
            Outcome outcome = source.move(choice, target, call.out().progress());
            String done = "Moved %s from %s to queue '%s'.".formatted(Formats.messages(outcome.done()), source, target);
            return report(call, outcome, done, OUT_OR_IN_DOUBT);
        }
    }

    @Command(
            name = "retry",
            description = "Takes dead letters back to the queue or the subscription that each came from.")
    static int retry(
            @Mixin Invocation call,
            @Parameters(
                            paramLabel = "QUEUE",
                            defaultValue = "DLQ",
                            description = "The queue that has them. The default is DLQ.")
                    String queue,
            @Mixin ChoiceOptions messages) {
        try (Administration admin = call.administration()) {
            Choice choice = messages.choice();
            DestinationAdmin source = admin.destination(Address.queue(queue));
            Outcome outcome = source.retry(choice, call.out().progress());
            String done = "Took %s back from %s.".formatted(Formats.messages(outcome.done()), source);
            return report(call, outcome, done, "with no origin that exists, " + OUT_OR_IN_DOUBT);
        }
    }

    @Command(name = "delete", description = "Deletes the messages that --selector or --id chooses.")
    static int delete(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Mixin Confirmation confirmation,
            @Mixin ChoiceOptions messages) {
        if (messages.choice().equals(Choice.ALL)) {
            throw Refusal.wrong("Give --selector or --id. To delete every message, use 'holdfast purge'.");
        }
        return deleteChosen(call, destination, confirmation, messages.choice());
    }

    @Command(name = "purge", description = "Deletes all messages of a queue or a subscription.")
    static int purge(@Mixin Invocation call, @Mixin DestinationOptions destination, @Mixin Confirmation confirmation) {
        return deleteChosen(call, destination, confirmation, Choice.ALL);
    }

    private static int deleteChosen(
            Invocation call, DestinationOptions destination, Confirmation confirmation, Choice choice) {
        try (Administration admin = call.administration()) {
            DestinationAdmin source = admin.destination(destination.address());
            Outcome outcome = confirmation.isGiven()
                    ? source.delete(choice, call.out().progress())
                    : deleteIfConfirmed(call, source, confirmation, choice);
            String done = "Deleted %s from %s.".formatted(Formats.messages(outcome.done()), source);
            return report(call, outcome, done, OUT_OR_IN_DOUBT);
        }
    }

    private static Outcome deleteIfConfirmed(
            Invocation call, DestinationAdmin source, Confirmation confirmation, Choice choice) {
        DestinationAdmin.Plan plan = source.planToDelete(choice);
        if (plan.messages() == 0) {
            return new Outcome(0, 0, "");
        }
        confirmation.obtain(call, "This deletes %s from %s.".formatted(Formats.messages(plan.messages()), source));
        return plan.execute(call.out().progress());
    }

    @Command(
            name = "remove",
            description = "Removes a queue, a durable subscription, or all those of a topic, with their messages.")
    static int remove(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Option(names = "--topic", description = "NAME is a topic.") boolean topic,
            @Mixin Confirmation confirmation) {
        try (Administration admin = call.administration()) {
            DestinationAdmin target = admin.destination(destination.address(topic));
            DestinationAdmin.Plan plan = target.planToRemove();
            confirmation.obtain(call, "This removes %s with %s.".formatted(target, Formats.messages(plan.messages())));
            Outcome outcome = plan.execute(call.out().progress());
            String deleted = Formats.messages(outcome.done());
            String done = outcome.remark().isEmpty()
                    ? "Removed %s with %s.".formatted(target, deleted)
                    : "Deleted %s from %s.".formatted(deleted, target);
            return report(call, outcome, done, OUT_OR_IN_DOUBT);
        }
    }

    private static int report(Invocation call, Outcome outcome, String done, String whyLeft) {
        String left = outcome.left() == 0 ? "" : " Left %s: %s.".formatted(Formats.messages(outcome.left()), whyLeft);
        String remark = outcome.remark().isEmpty() ? "" : " " + outcome.remark();
        call.out().result(outcome, Text.printable(done + left + remark));
        return outcome.isWhole() ? ExitCode.DONE : ExitCode.PARTLY_DONE;
    }

    @Command(name = "pause", description = "Stops delivery until 'resume', across restarts too. Sends go on.")
    static void pause(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Option(names = "--topic", description = WHOLE_TOPIC) boolean topic) {
        setPaused(call, destination.address(topic), true);
    }

    @Command(name = "resume", description = "Lets delivery go on after 'pause'.")
    static void resume(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Option(names = "--topic", description = WHOLE_TOPIC) boolean topic) {
        setPaused(call, destination.address(topic), false);
    }

    private static void setPaused(Invocation call, Address address, boolean paused) {
        try (Administration admin = call.administration()) {
            DestinationAdmin target = admin.destination(address);
            target.setPaused(paused);
            call.out().result(Map.of("paused", paused), "%s %s.".formatted(paused ? "Paused" : "Resumed", target));
        }
    }
}
