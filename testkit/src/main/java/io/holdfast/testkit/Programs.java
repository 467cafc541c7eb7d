package io.holdfast.testkit;

/** Programs that the manual's commands call. */
public final class Programs {
    private Programs() {}

    /** Skips the calling test unless all are on the path. */
    public static void findOrSkip(String... programs) {
        for (String program : programs) {
            ServerFolder.findOrSkip(program, "holdfast.test." + program + "Bin");
        }
    }
}
