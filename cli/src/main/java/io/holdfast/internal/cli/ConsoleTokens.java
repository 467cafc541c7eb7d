package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.settings.SecretFile;
import io.holdfast.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads and makes the console's tokens. */
final class ConsoleTokens {
    private static final int TOKEN_BYTES = 24;

    private ConsoleTokens() {}

    static String read(Path file) {
        String token = SecretFile.read(file);
        if (!token.matches("[\\w.~+/=-]{16,200}")) {
            throw Refusal.wrong(
                    "The token in %s must have 16 to 200 letters, digits or any of -._~+/=".formatted(file));
        }
        return token;
    }

    /** Returns the same token at each start on these stores, so that an open page outlives a restart. */
    static String own(Map<String, String> environment, List<Settings> stores, Output out) {
        byte[] random = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        String fresh = HexFormat.of().formatHex(random);
        String name = Bytes.utf8(stores.stream().map(Settings::storeDigest).collect(Collectors.joining()))
                .digest();
        Path file = Path.of(
                environment.getOrDefault("HOME", System.getProperty("user.home")), ".holdfast", "console-" + name);
        try {
            if (!Files.exists(file)) {
                // Only its owner can read a temporary file.
                Path draft = Files.createTempFile(Files.createDirectories(file.getParent()), "console", null);
                Files.move(Files.writeString(draft, fresh + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
            }
            return read(file);
        } catch (IOException e) {
            out.warn("The token cannot be kept in %s, so the next start has another. To keep one, use --token-file."
                    .formatted(file));
            return fresh;
        }
    }
}
