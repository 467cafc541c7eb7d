package io.holdfast.internal.cli;

class MendingOnJournalTest extends MendingContract {
    @Override
    Cli emptyStore() {
        return Cli.onJournal(folder);
    }
}
