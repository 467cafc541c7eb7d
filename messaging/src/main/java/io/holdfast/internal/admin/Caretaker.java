package io.holdfast.internal.admin;

/** Supplies a master for a store on which no node runs. */
public interface Caretaker {
    /** For a caller that is a node itself. */
    Caretaker NONE = new Caretaker() {
        @Override
        public void engage() {}

        @Override
        public void dismiss() {}
    };

    /** Starts a node that will try for the lease, unless it has done so already. */
    void engage();

    void dismiss();
}
