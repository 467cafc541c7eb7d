package io.holdfast.internal.jdbc;

import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.dialect.ViewFunctions;
import io.holdfast.internal.model.Bytes;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The views for those who send and monitor with SQL. Holdfast itself never reads them. */
record Views(SqlCatalog catalog, ViewFunctions functions) {
    /** In stored headers, this byte stands before a value that is a string. */
    private static final String STRING_TAG = "0a";

    static List<SchemaObject> of(SqlCatalog catalog) {
        return Stream.concat(forMonitoring(catalog).stream(), lowerCaseSend(catalog).stream())
                .toList();
    }

    static List<SchemaObject> forMonitoring(SqlCatalog catalog) {
        return Tuning.of(catalog.dialect())
                .viewFunctions()
                .map(functions -> new Views(catalog, functions))
                .map(views ->
                        List.of(views.view("DEPTHS", views.depths()), views.view("DEAD_LETTERS", views.deadLetters())))
                .orElse(List.of());
    }

    /** Lets one INSERT work on every database. Where the case of names does not count, the table itself answers the probe. */
    static Optional<SchemaObject> lowerCaseSend(SqlCatalog catalog) {
        String table = catalog.expand("{prefix}SEND");
        int afterSchema = table.indexOf('.') + 1;
        String name =
                table.substring(0, afterSchema) + table.substring(afterSchema).toLowerCase(Locale.ROOT);
        return Optional.of(new SchemaObject(
                        name,
                        "-- Only if lower_case_table_names is 0.\nCREATE VIEW %s AS SELECT * FROM %s"
                                .formatted(name, table),
                        "SELECT 1 FROM %s WHERE 1 = 0".formatted(name),
                        "DROP VIEW IF EXISTS " + name))
                .filter(alias -> Tuning.of(catalog.dialect()).mayMindCaseOfTables());
    }

    private SchemaObject view(String suffix, String query) {
        String name = catalog.expand("{prefix}" + suffix);
        return new SchemaObject(
                name,
                "CREATE VIEW %s AS\n%s".formatted(name, catalog.expand(query)),
                "SELECT 1 FROM %s WHERE 1 = 0".formatted(name),
                "DROP VIEW " + name);
    }

    private String depths() {
        return """
        SELECT %s AS destination,
          CASE d.kind WHEN 'Q' THEN 'queue' ELSE 'subscription' END AS kind,
          COALESCE(m.depth, 0) AS depth, COALESCE(m.not_due, 0) AS not_due,
          (%s) - m.oldest AS oldest_age_millis
        FROM {prefix}DESTINATION d LEFT JOIN (
          SELECT destination_id, COUNT(*) AS depth, SUM(CASE WHEN priority < 0 THEN 1 ELSE 0 END) AS not_due,
            MIN(CASE WHEN priority >= 0 THEN sent_at END) AS oldest
          FROM {prefix}MESSAGE GROUP BY destination_id) m ON m.destination_id = d.id""".formatted(functions.text().formatted("d.name_utf8"), catalog.clock());
    }

    /** JMSType follows the message id in the headers, and JMSCorrelationID follows JMSType. */
    private String deadLetters() {
        String found = """
        SELECT d.name_utf8, m.message_id, m.sent_at, m.priority, m.headers,
              NULLIF(POSITION(%s IN m.headers), 0) + LENGTH(m.message_id) AS type_at,
              %s AS origin_at,
              %s AS reason_at
            FROM {prefix}DESTINATION d JOIN {prefix}MESSAGE m ON m.destination_id = d.id""".formatted(
                functions.bytesOf().formatted("m.message_id"), property("HoldfastOrigin"), property("HoldfastReason"));
        String afterType = start("type_at") + " + " + size("type_at");
        return """
        SELECT %s AS destination,
          CONCAT(message_id) AS message_id, sent_at + 0 AS sent_at_millis, priority + 0 AS priority,
          %s AS jms_type,
          %s AS correlation_id,
          %s AS origin,
          %s AS reason
        FROM (
          SELECT located.*, CASE WHEN %s = 10 THEN %s + 1 END AS correlation_at
          FROM (
            %s) located
          WHERE reason_at IS NOT NULL) letters""".formatted(
                        functions.text().formatted("name_utf8"),
                        string("type_at"),
                        string("correlation_at"),
                        string("origin_at"),
                        string("reason_at"),
                        byteAt(afterType),
                        afterType,
                        found);
    }

    /** Gives the place of a string property's value. A string's length stands before it, doubled and plus 1. */
    private String property(String name) {
        HexFormat hex = HexFormat.of();
        String key = hex.toHexDigits((byte) (2 * name.length() + 1))
                + hex.formatHex(Bytes.utf8(name).array())
                + STRING_TAG;
        return "NULLIF(POSITION(%s IN m.headers), 0) + %s"
                .formatted(functions.hex().formatted(key), key.length() / 2);
    }

    private String byteAt(String place) {
        return functions.firstByte().formatted("SUBSTRING(headers FROM %s FOR 1)".formatted(place));
    }

    /** The length has 7 bits in each byte. A string too long for two such bytes is left out. */
    private String size(String place) {
        return "CASE WHEN %1$s < 128 THEN %1$s >> 1 WHEN %2$s < 128 THEN (%1$s - 128 + 128 * %2$s) >> 1 END"
                .formatted(byteAt(place), byteAt(place + " + 1"));
    }

    private String start(String place) {
        return "%s + 1 + (%s >> 7)".formatted(place, byteAt(place));
    }

    private String string(String place) {
        return functions
                .text()
                .formatted("SUBSTRING(headers FROM %s FOR NULLIF(%s, 0))".formatted(start(place), size(place)));
    }
}
