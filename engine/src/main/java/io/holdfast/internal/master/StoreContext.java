package io.holdfast.internal.master;

import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.memory.SpillFolders;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.topics.LocalDestinations;
import io.holdfast.internal.work.PollPause;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import io.holdfast.internal.write.InboxWriter;

/**
 * What a node has for one store, whatever its role.
 *
 * @param reader runs short reads and timed tasks
 */
public record StoreContext(
        Store store,
        Settings settings,
        Scheduler scheduler,
        TaskQueue reader,
        LargeBodies bodies,
        InboxWriter inboxWriter,
        LocalDestinations local,
        MemoryBudget budget,
        SpillFolders spillFolders) {
    /** The listener is a node's instance, or {@link Doorbell#MASTER}. */
    public PollPause pollPauseOf(String listener) {
        return new PollPause(
                scheduler, () -> store.doorbell().map(bell -> overdue -> bell.shouldPoll(listener, overdue)));
    }
}
