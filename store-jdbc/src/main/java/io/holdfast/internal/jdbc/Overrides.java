package io.holdfast.internal.jdbc;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The settings {@code statements.*}, checked: column types and single statements in place of the Dialect's. */
final class Overrides {
    private static final String CLOCK = "readClock";
    private static final Pattern TYPE = Pattern.compile("[A-Za-z][\\w ]*(\\([\\w ,]+\\))?[\\w ]*");
    private static final Pattern LITERAL = Pattern.compile("'[^']*'");
    private static final Pattern OF_FORMAT_ONE = Pattern.compile(
            "(?is)LEASE\\b.*(\\bid\\s*=|\\bVALUES\\s*\\()\\s*1\\b|\\b(FROM|INTO|UPDATE)\\s+\\S*NODE\\b");

    private final Map<String, String> given;

    /** Throws {@link SettingException} for an unknown name, or a value that cannot stand in for the original. */
    Overrides(Settings settings) {
        this.given = settings.statements();
        Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (ColumnType type : ColumnType.values()) {
            known.add(nameOf(type));
            check(nameOf(type), TYPE.asMatchPredicate(), "a column type, such as " + type.standard());
        }
        for (Sql sql : Sql.values()) {
            known.add(nameOf(sql));
            checkStatement(nameOf(sql), parameters(sql.standard()));
            checkIsNotOfFormatOne(sql);
        }
        known.add(CLOCK);
        checkStatement(CLOCK, 0);
        for (String name : given.keySet()) {
            if (!known.contains(name)) {
                throw new SettingException("Unknown setting 'statements.%s'. After the dot may stand: %s."
                        .formatted(name, String.join(", ", known)));
            }
        }
    }

    private void checkStatement(String name, long parameters) {
        check(
                name,
                text -> parameters(text) == parameters,
                "a statement with %s parameters, in the order that 'holdfast schema --statements' shows"
                        .formatted(parameters));
    }

    /** One that was written for release 1.0.0 would still run, on a lease row that fences nothing now. */
    private void checkIsNotOfFormatOne(Sql sql) {
        if (!OF_FORMAT_ONE.matcher(sql.standard()).find()) {
            check(
                    nameOf(sql),
                    OF_FORMAT_ONE.asPredicate().negate(),
                    "written anew for format 2, which has the lease in row 2 and the nodes in table MEMBER. Start from what 'holdfast schema --statements' shows");
        }
    }

    private void check(String name, Predicate<String> wellFormed, String wanted) {
        if (given.containsKey(name) && !wellFormed.test(given.get(name))) {
            throw new SettingException("Setting statements.%s must be %s.".formatted(name, wanted));
        }
    }

    private static long parameters(String sql) {
        return LITERAL.matcher(sql).replaceAll("").chars().filter(c -> c == '?').count();
    }

    static String nameOf(ColumnType type) {
        return camelCase(type) + "DataType";
    }

    static String nameOf(Sql sql) {
        return camelCase(sql);
    }

    private static String camelCase(Enum<?> constant) {
        return Pattern.compile("_(.)")
                .matcher(constant.name().toLowerCase(Locale.ROOT))
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }

    boolean isEmpty() {
        return given.isEmpty();
    }

    String type(ColumnType type, Dialect dialect) {
        return given.getOrDefault(nameOf(type), dialect.type(type));
    }

    String text(Sql sql) {
        return given.getOrDefault(nameOf(sql), sql.standard());
    }

    String clock(Dialect dialect) {
        return given.getOrDefault(CLOCK, dialect.clockQuery());
    }
}
