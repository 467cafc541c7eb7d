package io.holdfast.internal.log;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Retires segments with no needed record, and copies the needed records of sparse segments to the end of the log. */
final class Compaction {
    private static final int BYTES_COPIED_AT_ONCE = 512 * 1024;
    private static final int RECORDS_READ_AT_ONCE = 1000;
    private static final int TOLERATED_SEGMENTS = 4;

    /** How far the emptying of one segment has come. */
    private static final class Pass {
        final int segment;
        final SegmentReader reader;
        int offset;
        int frameEnd;

        Pass(int segment, SegmentReader reader) {
            this.segment = segment;
            this.reader = reader;
        }
    }

    private final Journal journal;
    private final Segments segments;
    private final JournalOptions options;
    private final Deque<Integer> retired;
    private final Set<Integer> damaged = new HashSet<>();
    private Map<Integer, Long> liveAtLastRound = Map.of();
    private Set<Integer> quiet = Set.of();
    private @Nullable Pass pass;
    private boolean disposalFailed;
    private boolean disposalPaused;

    Compaction(Journal journal, Segments segments, JournalOptions options, List<Integer> leftovers) {
        this.journal = journal;
        this.segments = segments;
        this.options = options;
        this.retired = new ArrayDeque<>(leftovers);
    }

    /** A start reads the log from the checkpoint's segment on, so only earlier ones may go. */
    boolean step(boolean newRound, int checkpointSegment) {
        if (newRound) {
            findQuiet();
        }
        if (!retired.isEmpty() && !disposalPaused) {
            dispose();
            return true;
        }
        Optional<Integer> dead = first(checkpointSegment, (segment, share) -> share.needed() == 0);
        if (dead.isPresent()) {
            retire(dead.get());
            return true;
        }
        if (pass == null) {
            pass = nextPass(checkpointSegment).orElse(null);
        }
        return pass != null && advance(pass);
    }

    /** A segment that consumers are working through will empty by itself. */
    private void findQuiet() {
        Map<Integer, Long> live = new HashMap<>();
        journal.read(view -> {
            journal.usage().shares().forEach((segment, share) -> live.put(segment, share.live));
            return true;
        });
        quiet = live.keySet().stream()
                .filter(segment -> Objects.equals(live.get(segment), liveAtLastRound.get(segment)))
                .collect(Collectors.toSet());
        liveAtLastRound = live;
        disposalPaused = false;
    }

    private Optional<Integer> first(int before, BiPredicate<Integer, Usage.Share> wanted) {
        return journal.read(view -> journal.usage().shares().headMap(before).entrySet().stream()
                .filter(segment -> wanted.test(segment.getKey(), segment.getValue()))
                .map(Map.Entry::getKey)
                .findFirst());
    }

    /** The oldest first, since the DELETEs that point into it then stop mattering. */
    private Optional<Pass> nextPass(int before) {
        return journal.read(view -> {
            Map<Integer, Usage.Share> shares = journal.usage().shares();
            long waste = shares.values().stream()
                    .mapToLong(share -> share.length - share.needed())
                    .sum();
            boolean urgent = waste > journal.liveBytes() + (long) TOLERATED_SEGMENTS * options.segmentBytes();
            BiPredicate<Integer, Usage.Share> wanted = (segment, share) ->
                    isSparse(share) && (urgent || quiet.contains(segment)) && !damaged.contains(segment);
            return first(before, wanted)
                    .map(segment ->
                            new Pass(segment, segments.reader(segment, requireNonNull(shares.get(segment)).length)));
        });
    }

    /**
     * A short segment, such as each start leaves, is sparse too. The segments that compaction writes must not be
     * sparse, or compaction would never end: over half of their bytes can be DELETEs, and a segment may end a quarter
     * short.
     */
    private boolean isSparse(Usage.Share share) {
        return share.needed() < Math.max(share.length, options.segmentBytes()) / 4;
    }

    private boolean advance(Pass current) {
        pass = null;
        try {
            List<LocatedRecord> records = read(current);
            journal.editLazily(draft -> records.forEach(located -> carryOver(located, draft)));
        } catch (IOException e) {
            throw new StoreException(
                    Kind.UNAVAILABLE, "%s could not be read: %s".formatted(segments.pathOf(current.segment), e), e);
        } catch (StoreException e) {
            e.rethrowUnless(Kind.DAMAGED);
            damaged.add(current.segment);
            Journal.LOG.log(
                    Level.ERROR,
                    "A segment cannot be compacted, and stays until nothing in it matters. " + e.getMessage());
            return true;
        }
        if (current.offset < current.reader.length()) {
            pass = current;
        } else {
            retire(current.segment);
        }
        return true;
    }

    private List<LocatedRecord> read(Pass current) throws IOException {
        List<LocatedRecord> records = new ArrayList<>();
        int start = current.offset;
        while (current.offset < current.reader.length()
                && records.size() < RECORDS_READ_AT_ONCE
                && current.offset - start < Math.min(BYTES_COPIED_AT_ONCE, options.segmentBytes() / 8)) {
            Location location = new Location(current.segment, current.offset);
            if (current.offset == current.frameEnd) {
                current.frameEnd =
                        sound(current.reader.frameAt(current.offset), location).end();
                current.offset += Frame.HEADER_BYTES;
            } else {
                LocatedRecord located = sound(current.reader.recordAt(current.offset), location);
                records.add(located);
                current.offset = located.end();
            }
        }
        return records;
    }

    private <T> T sound(@Nullable T part, Location location) {
        if (part == null) {
            throw segments.damagedAt(location);
        }
        return part;
    }

    private void carryOver(LocatedRecord located, Draft draft) {
        LogRecord record = located.record();
        if (record.kind() == LogRecord.Kind.DELETE && journal.usage().matters(located)) {
            draft.add(record);
        } else if (record.kind() == LogRecord.Kind.PUT) {
            Entry entry = draft.before().get(record.key());
            if (entry != null && entry.location().equals(located.location())) {
                ByteBuffer content = draft.before().content(entry);
                draft.put(entry.key(), entry.note(), Fields.readRest(content));
            }
        }
    }

    /** Syncs, since the file is deleted next. */
    private void retire(int segment) {
        journal.commitDurably(draft -> {
            draft.add(LogRecord.retiring(segment));
            return true;
        });
        retired.add(segment);
        if (pass != null && pass.segment == segment) {
            pass = null;
        }
    }

    private void dispose() {
        try {
            segments.dispose(retired.element(), options.archive(), journal.id());
            retired.remove();
            disposalFailed = false;
        } catch (IOException e) {
            String action = options.archive() == null ? "deleted" : "moved to archiveDirectory";
            Journal.LOG.log(
                    disposalFailed ? Level.DEBUG : Level.WARNING,
                    "%s is no longer needed, but could not be %s, and stays for now: %s"
                            .formatted(segments.pathOf(retired.element()), action, e));
            retired.add(retired.remove());
            disposalFailed = true;
            disposalPaused = true;
        }
    }
}
