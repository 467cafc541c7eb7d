package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.admin.Caretaker;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.work.ThreadScheduler;
import org.jspecify.annotations.Nullable;

/** A node of this process, which runs from when it is needed until it is dismissed. */
public final class NodeCaretaker implements Caretaker {
    private final Settings settings;
    private @Nullable NodeShare share;

    public NodeCaretaker(Settings settings) {
        this.settings = settings.without(Setting.SPREAD_LEASES).asCaretaker();
    }

    @Override
    public synchronized void engage() {
        if (share == null) {
            share = NodeShare.open(settings, ThreadScheduler.onDaemonThreads());
            share.node().awaitOpen();
        }
    }

    /** Returns the settings of the store that a destination belongs in. */
    public synchronized Settings storeOf(DestinationName destination) {
        engage();
        return requireNonNull(share).node().homeOf(destination).broker().settings();
    }

    @Override
    public synchronized void dismiss() {
        if (share != null) {
            share.close();
            share = null;
        }
    }
}
