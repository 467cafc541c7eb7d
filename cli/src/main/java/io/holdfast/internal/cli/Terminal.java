package io.holdfast.internal.cli;

import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the process gives a command.
 *
 * @param keyboard null unless a person is at the terminal
 */
record Terminal(
        InputStream in,
        PrintWriter out,
        PrintWriter err,
        @Nullable Reader keyboard,
        Map<String, String> environment) {}
