package io.holdfast.internal.cli;

import io.holdfast.internal.text.Text;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Sets the process up for a command: its streams, its log and its exit code. */
public final class Main {
    private Main() {}

    @SuppressWarnings("SystemConsoleNull") // On Java 22 to 24 a script is asked too, and no input means no.
    public static void main(String[] args) {
        quietenLogs();
        // Not System.out, which hides a failed write; a message must not be consumed unless it was printed.
        Console console = System.console();
        Reader keyboard = console == null ? null : console.reader();
        Terminal terminal = new Terminal(
                System.in, writerOn(FileDescriptor.out), writerOn(FileDescriptor.err), keyboard, System.getenv());
        System.exit(HoldfastCommand.run(terminal, args));
    }

    private static PrintWriter writerOn(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, StandardCharsets.UTF_8);
    }

    /** A command reports its own failure once, so of the log only the broker's warnings are shown. */
    private static void quietenLogs() {
        System.setProperty("derby.stream.error.method", "java.io.OutputStream.nullOutputStream");
        LogManager.getLogManager().reset();
        Handler handler = new ConsoleHandler();
        handler.setLevel(java.util.logging.Level.WARNING);
        handler.setFilter(entry -> "io.holdfast".equals(entry.getLoggerName()));
        handler.setFormatter(new Formatter() {
            @Override
            public String format(LogRecord entry) {
                return "holdfast: " + Text.printable(String.valueOf(entry.getMessage())) + System.lineSeparator();
            }
        });
        Logger.getLogger("").addHandler(handler);
    }
}
