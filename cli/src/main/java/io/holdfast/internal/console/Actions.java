package io.holdfast.internal.console;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.BranchAdmin;
import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.DestinationAdmin;
import io.holdfast.internal.admin.Outcome;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The changes that the page can make. Each is logged with who asked, and with how it ended. */
final class Actions implements AutoCloseable {
    /** Limited, since the console may be holding the lease meanwhile. */
    private static final Duration CONFIRM_WITHIN = Duration.ofMinutes(2);

    private static final int MAX_PLANS = 64;

    /** A deletion that has been counted. Its ticket carries it out once. */
    record Planned(String ticket, long messages) {}

    private record Plan(String what, DestinationAdmin.Plan plan) {}

    private final Administration admin;
    private final Watches watches;
    private final Consumer<String> log;
    private final Map<String, Plan> plans = new ConcurrentHashMap<>();

    /** The changes under way and the plans. If no node runs, the console is master until none is left. */
    private int open;

    Actions(Administration admin, Watches watches, Consumer<String> log) {
        this.admin = admin;
        this.watches = watches;
        this.log = log;
    }

    Object perform(String verb, Parameters asked, String client) {
        return switch (verb) {
            case "pause", "resume" -> {
                DestinationAdmin target = destination(asked);
                yield logged(client, verb + " " + target, () -> {
                    target.setPaused(verb.equals("pause"));
                    return new Outcome(0, 0, "");
                });
            }
            case "retry" -> {
                DestinationAdmin source = destination(asked);
                yield logged(
                        client,
                        "retry " + describe(asked.choice(), source),
                        () -> source.retry(asked.choice(), done -> {}));
            }
            case "move" -> {
                DestinationAdmin source = destination(asked);
                String target = asked.text("target");
                String what = "move %s to queue '%s'".formatted(describe(asked.choice(), source), target);
                yield logged(client, what, () -> source.move(asked.choice(), target, done -> {}));
            }
            case "count" -> plan(destination(asked), asked.choice());
            case "cancel" -> cancel(asked.text("ticket"));
            case "delete" -> delete(asked.text("ticket"), client);
            case "commit", "rollback", "forget" ->
                logged(client, verb + " branch " + asked.text("xid"), () -> settle(verb, asked));
            default -> throw Refusal.notFound("There is no such action.");
        };
    }

    private DestinationAdmin destination(Parameters asked) {
        return watches.named(asked.text("store")).store().destination(asked.destination());
    }

    private static String describe(Choice choice, DestinationAdmin source) {
        String which = !choice.messageId().isEmpty()
                ? "message %s (sequence %s)".formatted(choice.messageId(), choice.sequence())
                : choice.selector().isBlank() ? "all messages" : "the messages that match [" + choice.selector() + "]";
        return which + " of " + source;
    }

    private BranchInfo settle(String verb, Parameters asked) {
        BranchAdmin branches = watches.named(asked.text("store")).store().branches();
        String xid = asked.text("xid");
        branches.checkIsListed(xid, asked.number("preparedAt"));
        return verb.equals("forget") ? branches.forget(xid) : branches.decide(xid, verb.equals("commit"));
    }

    private Planned plan(DestinationAdmin source, Choice choice) {
        if (plans.size() >= MAX_PLANS) {
            throw StoreException.unavailable(MAX_PLANS + " deletions are waiting to be confirmed already.");
        }
        begin();
        try {
            Plan plan = new Plan("delete " + describe(choice, source), source.planToDelete(choice));
            String ticket = UUID.randomUUID().toString();
            begin();
            plans.put(ticket, plan);
            CompletableFuture.delayedExecutor(CONFIRM_WITHIN.toSeconds(), TimeUnit.SECONDS)
                    .execute(() -> cancel(ticket));
            return new Planned(ticket, plan.plan().messages());
        } finally {
            end();
        }
    }

    private boolean cancel(String ticket) {
        boolean waiting = plans.remove(ticket) != null;
        if (waiting) {
            end();
        }
        return waiting;
    }

    private Object delete(String ticket, String client) {
        Plan plan = plans.remove(ticket);
        if (plan == null) {
            throw Refusal.wrong("That deletion has been carried out already, or was not confirmed within two minutes.");
        }
        try {
            return logged(client, plan.what(), () -> plan.plan().execute(done -> {}));
        } finally {
            end();
        }
    }

    private Object logged(String client, String what, Supplier<Object> change) {
        String ending = "failed";
        begin();
        try {
            Object result = change.get();
            ending = result instanceof Outcome outcome && outcome.done() + outcome.left() > 0
                    ? "done, with %s taken and %s left".formatted(outcome.done(), outcome.left())
                    : "done";
            return result;
        } catch (RuntimeException e) {
            ending = "failed: " + e.getMessage();
            throw e;
        } finally {
            log.accept("%s %s asked to %s: %s"
                    .formatted(Instant.now().truncatedTo(ChronoUnit.SECONDS), client, what, ending));
            end();
        }
    }

    private synchronized void begin() {
        open++;
    }

    private synchronized void end() {
        if (--open == 0) {
            admin.releaseLeases();
        }
        watches.outdate();
    }

    @Override
    public void close() {
        plans.keySet().forEach(this::cancel);
    }
}
