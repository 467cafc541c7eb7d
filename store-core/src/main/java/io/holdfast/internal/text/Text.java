package io.holdfast.internal.text;

import java.util.HexFormat;

/** Makes users' text safe to show in a log line or on a terminal. */
public final class Text {
    private Text() {}

    /** Replaces each control character by its Unicode escape. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c)) {
                shown.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                shown.append(c);
            }
        }
        return shown.toString();
    }
}
