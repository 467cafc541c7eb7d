package io.holdfast.internal.dialect;

/**
 * One database's SQL for taking bytes apart, as format strings.
 *
 * @param hex takes hexadecimal digits, and gives those bytes
 * @param bytesOf takes ASCII text, and gives its bytes
 * @param firstByte takes bytes, and gives the value of the first, or 0 if there is none
 * @param text takes bytes, and gives them as text. It must not fail on bytes that are not UTF-8.
 */
public record ViewFunctions(String hex, String bytesOf, String firstByte, String text) {
    static final ViewFunctions MYSQL =
            new ViewFunctions("X'%s'", "CAST(%s AS BINARY)", "ASCII(%s)", "CONVERT(%s USING utf8mb4)");

    /** Matches UTF-8 in hexadecimal, but for U+0000. On any other bytes, convert_from would fail the whole query. */
    private static final String UTF_8 =
            "^(0[1-9a-f]|[1-7].|(c[2-9a-f]|d.|e0[ab].|ed[89].|(e[1-9abcef]|f0[9ab].|f[1-3][89ab].|f48.)[89ab].)[89ab].)*$";

    static final ViewFunctions POSTGRESQL = new ViewFunctions(
            "decode('%s', 'hex')",
            "convert_to(%s, 'UTF8')",
            "get_byte(%s || decode('00', 'hex'), 0)",
            "CASE WHEN encode(%1$s, 'hex') ~ '" + UTF_8
                    + "' THEN convert_from(%1$s, 'UTF8') ELSE encode(%1$s, 'escape') END");
}
