package io.holdfast.internal.settings;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of the setting {@code storeUrl}, which may hold a password. */
final class StoreUrl {
    private static final String JOURNAL = "journal:";
    private static final Pattern LOGIN_BEFORE_HOST = Pattern.compile("//[^\\[/?;:(]*:(?!\\d+[/?;,:]).*@");

    private StoreUrl() {}

    static Optional<String> journalFolderIn(String url) {
        return url.regionMatches(true, 0, JOURNAL, 0, JOURNAL.length())
                ? Optional.of(url.substring(JOURNAL.length()).strip())
                : Optional.empty();
    }

    static void checkHoldsNoLogin(String url) {
        if (LOGIN_BEFORE_HOST.matcher(url).find()) {
            throw new SettingException(
                    "Setting storeUrl has a login before the host, which drivers may log. Give it as storeUser and storePassword.");
        }
    }

    /** Leaves out every part that may hold a password. */
    static String shown(String url) {
        if (journalFolderIn(url).isPresent()) {
            return url;
        }
        String shown = url.replaceFirst("(?i)[?;(].*|[:,&]\\w*(password|pwd)=.*", "");
        int at = shown.lastIndexOf('@');
        if (at < 0 && !url.matches("[^=]*@.*")) {
            return shown;
        }
        // A login stands before the host, and its password may hold any of the marks cut at above.
        Matcher scheme = Pattern.compile("jdbc:\\w+:").matcher(shown);
        return (scheme.lookingAt() ? scheme.group() : "") + "..." + (at >= 0 ? shown.substring(at) : "");
    }
}
