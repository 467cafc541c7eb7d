package io.holdfast.internal.cli;

import io.holdfast.internal.text.Text;
import java.io.BufferedReader;
import java.io.Reader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** Asks before data is destroyed. */
final class Confirmation {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** The operator has not said yes. */
    static final class Withheld extends RuntimeException {
        private static final long serialVersionUID = 1;

        Withheld(String message) {
            super(message);
        }
    }

    @Option(
            names = {"-y", "--yes"},
            description = "Does not ask.")
    private boolean given;

    boolean isGiven() {
        return given;
    }

    void obtain(Invocation call, String consequence) {
        if (given) {
            return;
        }
        Terminal terminal = call.terminal();
        Reader keyboard = terminal.keyboard();
        if (keyboard == null) {
            throw new Withheld(consequence + " Add --yes to go ahead.");
        }
        terminal.err().print(Text.printable(consequence) + " Go ahead? [y/N] ");
        terminal.err().flush();
        // With a limit, since this command may be holding the lease.
        String answer = CompletableFuture.supplyAsync(
                        () -> new BufferedReader(keyboard).lines().findFirst().orElse(""))
                .completeOnTimeout("", TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (!answer.strip().matches("(?i)y|yes")) {
            throw new Withheld("Nothing was done.");
        }
    }
}
