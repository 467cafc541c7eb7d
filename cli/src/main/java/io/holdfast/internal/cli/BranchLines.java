package io.holdfast.internal.cli;

import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchSummary;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Span;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Describes a branch to an operator who must decide its fate. */
final class BranchLines {
    private static final int MAX_IDS = 5;

    private BranchLines() {}

    static List<String> of(BranchSummary branch, Store store, String storeName, long now) {
        Duration age = Duration.ofMillis(Math.max(0, now - branch.preparedAt()));
        List<String> lines = new ArrayList<>(List.of(
                branch.id().toString(),
                line("State", words(branch.state())),
                line(
                        "Age",
                        "%dh %02dm %02ds, since %s"
                                .formatted(
                                        age.toHours(),
                                        age.toMinutesPart(),
                                        age.toSecondsPart(),
                                        Instant.ofEpochSecond(branch.preparedAt() / 1000))),
                line("Node", branch.nodeName())));
        if (!storeName.isEmpty()) {
            lines.add(line("Store", storeName));
        }
        try {
            store.branch(branch.id()).ifPresent(contents -> addContents(contents, lines));
        } catch (StoreException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            lines.add(line("Damaged", e.getMessage()));
        }
        return lines;
    }

    /** A ballot or a verdict holds no message, and is not for an operator to decide. */
    static boolean isBookkeeping(BranchSummary branch) {
        return Span.Step.of(branch.id()).filter(step -> step != Span.Step.PART).isPresent();
    }

    private static void addContents(Branch branch, List<String> lines) {
        Span span = branch.span();
        if (span != null) {
            lines.add(
                    branch.id().equals(span.head())
                            ? line("Also in", String.join(", ", span.others()))
                            : line(
                                    "Part of",
                                    (span.head() == null ? "a local transaction" : span.head()) + ", which store '"
                                            + span.decider() + "' decides"));
        }
        Map<DestinationName, List<String>> sends = new LinkedHashMap<>();
        branch.adds()
                .forEach(add -> sends.computeIfAbsent(add.destination(), unused -> new ArrayList<>())
                        .add(add.envelope().messageId()));
        sends.forEach((destination, ids) -> lines.add(line("Sends", summary(ids, "to " + destination))));
        Map<DestinationName, List<String>> receipts = new LinkedHashMap<>();
        branch.consumed()
                .forEach(consumed -> receipts.computeIfAbsent(consumed.ref().destination(), unused -> new ArrayList<>())
                        .add("seq " + consumed.ref().sequence()));
        receipts.forEach((destination, ids) -> lines.add(line("Consumes", summary(ids, "from " + destination))));
    }

    private static String summary(List<String> ids, String where) {
        return "%s %s: %s%s"
                .formatted(
                        StatusCommand.count(ids.size(), "message", "messages"),
                        where,
                        String.join(", ", ids.subList(0, Math.min(ids.size(), MAX_IDS))),
                        ids.size() > MAX_IDS ? ", ..." : "");
    }

    static String words(Branch.State state) {
        return switch (state) {
            case PREPARED -> "prepared";
            case HEURISTIC_COMMIT -> "committed by an operator";
            case HEURISTIC_ROLLBACK -> "rolled back by an operator";
        };
    }

    private static String line(String label, String value) {
        return "  %-9s %s".formatted(label + ":", Text.printable(value));
    }
}
