package io.holdfast.wildfly;

/** What the demos tell their user. */
final class Console {
    private Console() {}

    static void say(String line) {
        System.out.println("[demo] " + line);
    }
}
