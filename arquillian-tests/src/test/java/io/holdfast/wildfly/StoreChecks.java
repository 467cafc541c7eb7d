package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

/** What java:/holdfast/MessageStore must do for store.war. */
record StoreChecks(Probe store, Probe probe) {
    static StoreChecks on(Installation installation) {
        return new StoreChecks(new Probe(installation.url("/store/")), Probe.on(installation));
    }

    void changesCommitAndRollBackWithTheCaller() throws Exception {
        String undone = store.call("add?queue=by-id&text=undone&undo=true").get(0);
        String first = store.call("add?queue=by-id&text=first").get(0);
        String second = store.call("add?queue=by-id&text=second").get(0);
        assertThat(store.call("update?text=undone&undo=true&id=" + first)).containsExactly("true");
        assertThat(store.call("delete?undo=true&id=" + second)).containsExactly("true");
        assertThat(store.call("find?id=" + undone)).isEmpty();
        assertThat(store.call("browse?queue=by-id")).containsExactly("first", "second");

        assertThat(store.call("update?text=changed&id=" + first)).containsExactly("true");
        assertThat(store.call("delete?id=" + second)).containsExactly("true");

        assertThat(store.call("find?id=" + first)).containsExactly("changed");
        assertThat(probe.drain("by-id")).containsExactly("changed");
    }

    void oneCommitSendEnlistsNothing(Management management) throws Exception {
        long before = branchesBegun(management);
        store.call("send-within?queue=within&text=within-undone&undo=true");
        store.call("send-within?queue=within&text=within-done");
        assertThat(branchesBegun(management)).isEqualTo(before);

        assertThat(probe.awaitMessages("within")).containsExactly("within-done");
        assertThat(probe.rows("within-done")).containsExactly("sent");
        assertThat(probe.rows("within-undone")).isEmpty();

        store.call("add?queue=within&text=undone&undo=true");
        assertThat(branchesBegun(management))
                .as("after a call that does enlist")
                .isGreaterThan(before);
    }

    private static long branchesBegun(Management management) throws Exception {
        return management
                .read(Management.FACTORY + "/statistics=pool", "XAStartCount")
                .asLong();
    }
}
