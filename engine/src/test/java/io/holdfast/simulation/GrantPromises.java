package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.EXACTLY_ONCE;
import static io.holdfast.simulation.Violations.Promise.IN_DOUBT_IS_HELD;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.GrantChanges;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.NoticeCodec;
import io.holdfast.internal.request.ReportCodec;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The checks of one database's grant rows, which hold whatever the applications do. */
final class GrantPromises {
    private record Credit(String node, long id) {}

    private final Violations verdict;
    private final Trace trace;
    private final Map<Grant.Id, Long> epochs = new HashMap<>();
    private final Map<Credit, Long> needed = new HashMap<>();
    private final Map<String, Long> seen = new HashMap<>();
    private boolean hasLostMarks;

    GrantPromises(Violations verdict, Trace trace) {
        this.verdict = verdict;
        this.trace = trace;
    }

    /** Returns the epoch that made the grant. */
    long epochOf(Grant.Id grant) {
        return epochs.get(grant);
    }

    void committed(Commit commit) {
        if (commit.batch() != null) {
            GrantChanges changes = commit.batch().change().grants();
            changes.made().forEach(grant -> made(grant, commit));
            changes.ended().forEach(grant -> ended(grant, commit));
        }
        if (commit.posted() != null) {
            commit.posted().entries().forEach(entry -> posted(commit.poster(), entry));
        }
        commit.marked().forEach(row -> marked(row, commit.after()));
    }

    private void posted(String node, InboxEntry entry) {
        if (entry instanceof InboxEntry.Report stored) {
            ConsumerReport report = ReportCodec.decode(stored).orElseThrow();
            seen.put(node, report.seen());
            for (ConsumerReport.Item item : report.items()) {
                if (item instanceof ConsumerReport.Demand demand) {
                    needed.put(new Credit(node, demand.credit()), demand.needed());
                }
            }
        }
    }

    void lost(Commit commit) {
        hasLostMarks |= !commit.marked().isEmpty();
    }

    private void made(Grant grant, Commit commit) {
        Tables tables = commit.after();
        epochs.put(grant.id(), commit.lease().epoch());
        if (!(noticeIn(grant) instanceof Notice.Lent terms)) {
            return;
        }
        boolean ahead =
                terms.index() > needed.getOrDefault(new Credit(grant.id().node(), terms.id()), Long.MAX_VALUE);
        StoredMessage message = terms.carried() == null ? tables.messageOf(grant) : terms.carried();
        trace.add(
                nameOf(grant, tables),
                terms.consumer() == 0 ? "grant to the master itself" : ahead ? "prefetch" : "grant",
                describe(grant, message));
        if (grant.position() == null) {
            return;
        }
        verdict.require(message != null, EXACTLY_ONCE, "a message that has gone was granted", grant.id());
        verdict.require(message == null || !message.held(), IN_DOUBT_IS_HELD, "a held message was granted", grant.id());
        for (Tables.Granted other : tables.grants.values()) {
            if (grant.position().equals(other.grant().position())
                    && !other.grant().equals(grant)) {
                verdict.require(
                        other.state() != Grant.State.OPEN && other.state() != Grant.State.CONSUMED,
                        EXACTLY_ONCE,
                        "a message is under two grants",
                        describe(grant, message));
            }
        }
    }

    private void ended(Grant grant, Commit commit) {
        boolean consumed = commit.before().stateOf(grant.id()).orElse(null) == Grant.State.CONSUMED;
        verdict.require(
                !consumed || hasLostMarks || commit.after().messageOf(grant) == null,
                EXACTLY_ONCE,
                "a consumed message outlived its grant",
                grant.id());
    }

    private void marked(Tables.Granted row, Tables tables) {
        Grant grant = row.grant();
        String node = nameOf(grant, tables);
        Object detail = describe(grant, tables.messageOf(grant));
        if (row.state() == Grant.State.REVOKED) {
            trace.add(node, "recall", detail);
            return;
        }
        trace.add(node, row.state() == Grant.State.CONSUMED ? "commit under a grant" : "prepare under a grant", detail);
        if (epochOf(grant.id()) < tables.fence.epoch()) {
            boolean promoted = tables.holder != null
                    && tables.holder.instance().equals(grant.id().node());
            trace.add(node, promoted ? "commit across its node's promotion" : "commit through a takeover", detail);
        }
    }

    /** Lists the rows that must go once all is calm: any but the live nodes' registrations and last replies. */
    Stream<String> leftOver(Tables tables, Predicate<String> lives) {
        return tables.grants.values().stream()
                .filter(row -> !(lives.test(row.grant().id().node()) && mayRemain(row.grant())))
                .map(row -> "%s grant %s of %s: %s"
                        .formatted(
                                row.state(),
                                describe(row.grant(), tables.messageOf(row.grant())),
                                nameOf(row.grant(), tables),
                                noticeIn(row.grant())));
    }

    private boolean mayRemain(Grant grant) {
        Notice notice = noticeIn(grant);
        return notice instanceof Notice.Registered
                || (!(notice instanceof Notice.Lent)
                        && grant.id().number() > seen.getOrDefault(grant.id().node(), 0L));
    }

    private static Notice noticeIn(Grant grant) {
        return NoticeCodec.decode(grant.content()).orElseThrow();
    }

    private static String nameOf(Grant grant, Tables tables) {
        Tables.Attendee attendee = tables.nodeList.get(grant.id().node());
        return attendee == null ? grant.id().node() : attendee.node().nodeName();
    }

    private static Object describe(Grant grant, StoredMessage message) {
        long generation = grant.id().number() / ConsumerReport.grantsAfter(1);
        return List.of(
                generation,
                grant.id().number() - ConsumerReport.grantsAfter(generation),
                message == null ? "" : message.envelope().messageId());
    }
}
