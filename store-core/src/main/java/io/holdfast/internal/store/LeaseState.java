package io.holdfast.internal.store;

import io.holdfast.internal.model.StoreException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the lease row. Both times are by the Store's clock, in milliseconds since 1970.
 *
 * @param session the connection on which the holder last renewed, if it recorded that
 * @param mark if there is a mark, this node must not take the lease
 */
public record LeaseState(
        @Nullable Holder holder,
        @Nullable String session,
        long epoch,
        long expiresAt,
        long readAt,
        @Nullable JournalMark mark) {
    public LeaseState(@Nullable Holder holder, @Nullable String session, long epoch, long expiresAt, long readAt) {
        this(holder, session, epoch, expiresAt, readAt, null);
    }

    public LeaseState withMark(@Nullable JournalMark other) {
        return new LeaseState(holder, session, epoch, expiresAt, readAt, other);
    }

    /**
     * For a node that is not master, before it reads Branches. A live master can be asked for those in its journal;
     * those of this node, or of a master that has gone, would be missing from the answer.
     */
    public void checkShowsBranchesOf(String nodeName) {
        String master = liveHolder().map(Holder::nodeName).orElse(null);
        if (mark != null
                && (mark.nodeName().equals(nodeName) || !mark.nodeName().equals(master))) {
            throw StoreException.unavailable("The prepared branches cannot be read yet: " + mark.describe());
        }
    }

    /** Returns the holder, unless its lease has been released or has run out. */
    public Optional<Holder> liveHolder() {
        return expiresAt > readAt ? Optional.ofNullable(holder) : Optional.empty();
    }

    /** Like {@link #liveHolder}. An embedded database that is open here has no master elsewhere, whatever a crash left. */
    public Optional<Holder> masterOf(StoreInfo store) {
        return liveHolder().filter(live -> !store.singleProcess() || live.isInThisProcess());
    }

    public Duration timeLeft() {
        return Duration.ofMillis(Math.max(0, expiresAt - readAt));
    }
}
