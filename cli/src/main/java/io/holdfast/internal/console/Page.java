package io.holdfast.internal.console;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;

/** The one page, with its style and script inside, and a policy under which nothing else loads or runs. */
public record Page(String html, String policy) {
    private static final List<String> SCRIPTS = List.of("dom", "format", "actions", "overview", "messages", "main");

    static Page load() throws IOException {
        String style = resource("console.css");
        StringBuilder parts = new StringBuilder("'use strict';\n");
        for (String part : SCRIPTS) {
            parts.append(resource(part + ".js"));
        }
        String script = parts.toString();
        return new Page(
                resource("console.html")
                        .replace("<style></style>", "<style>" + style + "</style>")
                        .replace("<script></script>", "<script>" + script + "</script>"),
                "default-src 'none'; style-src %s; script-src %s; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
                        .formatted(hashOf(style), hashOf(script)));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name))) {
            // A browser hashes the text with its line ends made alike.
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        }
    }

    private static String hashOf(String text) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
