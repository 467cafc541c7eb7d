package io.holdfast.internal.console;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.holdfast.internal.text.Text;

/** Writes records, lists and maps as one line of JSON, which is safe on a terminal too. */
public final class Json {
    private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

    private Json() {}

    /** JSON lets some control characters stand raw, and their escapes mean the same. */
    public static String of(Object value) {
        return Text.printable(GSON.toJson(value));
    }
}
