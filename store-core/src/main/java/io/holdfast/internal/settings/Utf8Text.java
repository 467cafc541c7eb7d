package io.holdfast.internal.settings;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** Reads the bytes of a text file. */
public final class Utf8Text {
    private Utf8Text() {}

    /**
     * Drops the byte-order mark that some editors put first, and refuses any other encoding.
     *
     * @param subject begins the error's sentence
     */
    public static String of(byte[] content, String subject) {
        ByteBuffer bytes = ByteBuffer.wrap(content);
        String text;
        try {
            text = StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw refusal(subject, StandardCharsets.UTF_8.decode(bytes.flip()).toString());
        }
        // ASCII in UTF-16 is valid UTF-8, with a NUL beside each character.
        if (text.indexOf('\0') >= 0) {
            throw refusal(subject, text.substring(0, text.indexOf('\0')));
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static SettingException refusal(String subject, String textBefore) {
        return new SettingException(subject + " is not UTF-8 text, from line "
                + (textBefore + ".").lines().count() + " on. Save it as UTF-8.");
    }
}
