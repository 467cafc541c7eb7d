package io.holdfast.internal.settings;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads a properties file in UTF-8, and refuses what could be read in two ways. */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern SPACE_AT_ENDS = Pattern.compile("^[\\h\\uFEFF]++|(?<![\\\\\\h])\\h++$");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\:=#! ]|u\\p{XDigit}{4})");

    private ConfigFile() {}

    /** Returns the values under each setting's own spelling of its key. */
    static Map<String, String> read(String file) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        List<String> lines = textOf(file, "settings").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            try {
                readLine(SPACE_AT_ENDS.matcher(lines.get(i)).replaceAll(""), values);
            } catch (SettingException e) {
                throw new SettingException("%s, line %s: %s".formatted(file, i + 1, e.getMessage()));
            }
        }
        return values;
    }

    private static void readLine(String line, Map<String, String> values) {
        if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
            return;
        }
        // A properties file drops such a backslash in silence, which would alter a path or a password.
        if (ESCAPE.matcher(line).replaceAll("").indexOf('\\') >= 0) {
            throw new SettingException("Write a backslash as \\\\, and keep each setting on one line.");
        }
        Properties one = new Properties();
        try {
            one.load(new StringReader(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        one.stringPropertyNames().forEach(name -> Settings.put(values, name, one.getProperty(name)));
        if (values.containsKey(Setting.CONFIG_FILE.key())) {
            throw new SettingException("A settings file cannot name another. Remove configFile.");
        }
    }

    static String textOf(String file, String kind) {
        return Utf8Text.of(bytesOf(file, kind), "The " + kind + " file " + file);
    }

    private static byte[] bytesOf(String file, String kind) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SettingException("The %s file %s is over the limit of 1 MiB.".formatted(kind, file));
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw new SettingException("The %s file %s does not exist.".formatted(kind, file));
        } catch (IOException | InvalidPathException e) {
            throw new SettingException("The %s file %s cannot be read: %s".formatted(kind, file, e));
        }
    }
}
