package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationAdmin;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.NodeInfo;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.MetricsReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that show a store. They read it directly, and so work beside a live master. */
final class InspectionCommands {
    private static final int MAX_BODY_BYTES = 64 << 10;
    private static final int SHOWN_CHARACTERS = 80;

    /** {@code byNode} goes by a destination's key, and is null unless a master has answered. */
    private record View(
            StoreStatus store,
            int branchesInDoubt,
            List<DestinationInfo> destinations,
            @Nullable Map<String, List<ConsumersInfo>> byNode) {
        static View of(StoreAdmin store) {
            StoreStatus status = store.status();
            if (!status.readable()) {
                return new View(status, 0, List.of(), null);
            }
            Optional<MetricsReport> report = store.report();
            MetricsReport figures = report.orElse(MetricsReport.NONE);
            List<DestinationInfo> destinations = store.destinations(figures);
            Map<String, List<ConsumersInfo>> byNode = new LinkedHashMap<>();
            destinations.forEach(info -> byNode.put(info.key(), ConsumersInfo.of(figures, info.destination())));
            return new View(
                    status, store.branches().doubt().branches(), destinations, report.isPresent() ? byNode : null);
        }

        List<ConsumersInfo> consumersOf(DestinationInfo info) {
            return byNode == null ? List.of() : byNode.getOrDefault(info.key(), List.of());
        }
    }

    private InspectionCommands() {}

    @Command(
            name = "status",
            description =
                    "Shows the master, the lease, the live nodes, the limits and each queue's depth and consumers.")
    static void status(@Mixin Invocation call) {
        Output out = call.out();
        try (Administration admin = call.administration();
                Output.Listing<View> listing = out.listing(view -> print(view, out))) {
            admin.each(store -> {
                View view = View.of(store);
                if (listing.count() > 0) {
                    out.line("");
                }
                listing.add(view);
            });
        }
    }

    private static void print(View view, Output out) {
        StoreStatus status = view.store();
        String place = status.place();
        out.field("Store", status.name().isEmpty() ? place : "store '%s' (%s)".formatted(status.name(), place));
        out.field("Store id", status.id());
        out.field("Dialect", status.dialect());
        out.field("Format", status.format());
        status.warnings().forEach(warning -> out.field("Warning", warning));
        out.field("Master", status.master().isEmpty() ? "none" : status.master());
        out.field("Epoch", status.epoch());
        if (!status.readable()) {
            out.field("Queues", "not shown, since only the master can read a journal");
            return;
        }
        if (!status.master().isEmpty()) {
            out.field("Lease left", status.leaseMillisLeft() + " ms");
        }
        out.field("Live nodes", status.nodes().isEmpty() ? "none" : String.join(", ", status.nodes()));
        for (NodeInfo node : status.members()) {
            String release = node.release().isEmpty() ? "" : "release " + node.release() + ", ";
            out.field("Node", node.name() + ": " + release + (node.canBeMaster() ? "can be master" : "never master"));
        }
        out.field(
                "Limits",
                status.limits().entrySet().stream().map(Object::toString).collect(Collectors.joining(", ")));
        out.field("In doubt", Formats.branches(view.branchesInDoubt()));
        if (view.byNode() == null) {
            out.field("Consumers", "not shown, since no master has answered");
        }
        for (DestinationInfo info : view.destinations()) {
            Object name = info.isQueue() ? info.name() : new Subscription.Key(info.clientId(), info.name());
            String inDoubt = info.inDoubt() == 0 ? "" : ", " + info.inDoubt() + " in doubt";
            String unstored = info.nonPersistent() == 0 ? "" : ", and " + info.nonPersistent() + " non-persistent";
            String paused = info.paused() ? ", paused" : "";
            out.field("Queue", name + ": " + Formats.messages(info.depth()) + inDoubt + unstored + paused);
            for (ConsumersInfo use : view.consumersOf(info)) {
                out.detail("on %s: %s, %s in flight"
                        .formatted(use.node(), Formats.consumers(use.consumers()), use.inFlight()));
            }
        }
    }

    @Command(
            name = "queues",
            description = "Lists the queues: depth, age of the oldest message, and how many are delayed or in doubt.")
    static void queues(@Mixin Invocation call) {
        list(call, true);
    }

    @Command(
            name = "subscriptions",
            description = "Lists the durable subscriptions, with their topics, selectors and figures.")
    static void subscriptions(@Mixin Invocation call) {
        list(call, false);
    }

    private static void list(Invocation call, boolean queues) {
        Output out = call.out();
        List<DestinationInfo> found = new ArrayList<>();
        try (Administration admin = call.administration()) {
            admin.each(store -> {
                store.incompleteness().ifPresent(out::warn);
                store.destinations(store.report().orElse(MetricsReport.NONE).withoutUses()).stream()
                        .filter(info -> info.isQueue() == queues)
                        .forEach(found::add);
            });
        } catch (StoreException e) {
            if (!found.isEmpty()) {
                print(found, queues, out);
            }
            throw e;
        }
        print(found, queues, out);
    }

    private static void print(List<DestinationInfo> found, boolean queues, Output out) {
        if (out.json() || found.isEmpty()) {
            out.result(found, queues ? "There are no queues." : "There are no durable subscriptions.");
            return;
        }
        Map<String, Function<DestinationInfo, Object>> columns = new LinkedHashMap<>();
        columns.put(queues ? "QUEUE" : "SUBSCRIPTION", DestinationInfo::name);
        if (!queues) {
            columns.put("CLIENT ID", DestinationInfo::clientId);
            columns.put("TOPIC", DestinationInfo::topic);
        }
        if (!found.get(0).store().isEmpty()) {
            columns.put("STORE", DestinationInfo::store);
        }
        columns.put("DEPTH", DestinationInfo::depth);
        columns.put("OLDEST", info -> info.depth() == info.delayed() ? "-" : Formats.age(info.oldestAgeMillis()));
        columns.put("DELAYED", DestinationInfo::delayed);
        columns.put("IN DOUBT", DestinationInfo::inDoubt);
        if (found.stream().anyMatch(info -> info.nonPersistent() > 0)) {
            columns.put("NON-PERSISTENT", DestinationInfo::nonPersistent);
        }
        columns.put("PAUSED", info -> info.paused() ? "yes" : "no");
        if (!queues) {
            columns.put("SELECTOR", DestinationInfo::selector);
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.copyOf(columns.keySet()));
        for (DestinationInfo info : found) {
            rows.add(columns.values().stream()
                    .map(column -> column.apply(info).toString())
                    .toList());
        }
        out.table(rows);
    }

    @Command(
            name = "browse",
            description = "Lists stored messages in the order of delivery, one a line, and the delayed ones last.")
    static void browse(
            @Mixin Invocation call,
            @Mixin DestinationOptions destination,
            @Option(names = "--selector", paramLabel = "SELECTOR", description = ChoiceOptions.SELECTOR) @Nullable
                    String selector,
            @Option(
                            names = "--limit",
                            paramLabel = "N",
                            defaultValue = "100",
                            description = "Stop after this many. The default is 100.")
                    long limit) {
        Output out = call.out();
        try (Administration admin = call.administration()) {
            call.checkIsPositive("--limit", limit);
            Choice choice = Choice.bySelector(selector);
            DestinationAdmin source = admin.destination(destination.address());
            source.store().incompleteness().ifPresent(out::warn);
            try (Output.Listing<MessageInfo> listing = out.listing(message -> out.line(lineOf(message)))) {
                source.browse(choice, limit, MAX_BODY_BYTES, listing::add);
                if (listing.count() == 0) {
                    out.line("No message is there.");
                } else if (listing.count() == limit) {
                    out.warn("Stopped at --limit " + limit + ".");
                }
            }
        }
    }

    private static String lineOf(MessageInfo message) {
        String body = message.bodyIsCut() ? "(" + message.bodyBytes() + " bytes)" : message.body();
        boolean tooLong = body.codePointCount(0, body.length()) > SHOWN_CHARACTERS;
        String shown = tooLong ? body.substring(0, body.offsetByCodePoints(0, SHOWN_CHARACTERS)) + "..." : body;
        String sent = Formats.time(message.sentAt());
        return "%s  %s  %-8s  %-6s  %s"
                .formatted(message.id(), sent, message.state(), message.type(), BodyLine.of(shown));
    }

    @Command(
            name = "show",
            description = "Shows a stored message: where it is, its headers, its properties and its body.")
    static void show(
            @Mixin Invocation call, @Parameters(paramLabel = "ID", description = "Its JMSMessageID.") String id) {
        try (Administration admin = call.administration()) {
            call.out().list(admin.show(id.strip(), Integer.MAX_VALUE), message -> print(message, call.out()));
        }
    }

    private static void print(MessageInfo message, Output out) {
        out.field("Id", message.id());
        String store = message.store().isEmpty() ? "" : " of store '" + message.store() + "'";
        out.field("In", message.destination() + store);
        out.field("Sequence", message.sequence());
        if (!message.origin().isEmpty()) {
            out.field("Came from", message.origin());
        }
        out.field("State", message.state() + (message.dueAt() == 0 ? "" : " until " + Formats.time(message.dueAt())));
        out.field("Sent", Formats.time(message.sentAt()));
        out.field("Expires", message.expiresAt() == 0 ? "never" : Formats.time(message.expiresAt()));
        out.field("Priority", message.priority());
        out.field("Deliveries", message.deliveryCount() + " on record");
        message.headers().forEach((name, value) -> out.field("Header", name + " = " + value));
        message.properties()
                .forEach((name, value) -> out.field(
                        "Property",
                        name + " = " + typed(value, message.propertyTypes().getOrDefault(name, ""))));
        String cut = message.bodyIsCut() ? " of " + message.bodyBytes() + " bytes, which is not deserialized" : "";
        out.field("Body", message.type() + cut);
        out.text(message.body());
        out.line("");
    }

    /** The quotes show white space at a string's ends. */
    private static String typed(String value, String type) {
        return "%s (%s)".formatted(type.equals("String") ? '"' + value + '"' : value, type);
    }
}
