package io.holdfast.internal.jdbc;

import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.model.StoreException;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Makes each view as a draft under a random name, and renames it. A Galera member locks a new view's name before the
 * statement takes its turn in the cluster. Two members that create the same view at once thus deadlock, and the whole
 * cluster stops writing. A rename takes its turn first.
 */
record GaleraViews(Database database, Schema schema) {
    void makeIfMissing(SchemaObject view) {
        Schema.ensure(() -> schema.works(view), () -> make(view));
        dropDrafts(view);
    }

    private void make(SchemaObject view) {
        String draft =
                view.name() + "_" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
        // A statement whose reply was lost is sent again, and then finds its own draft.
        Schema.ensure(
                () -> schema.works(view.probe().replace(view.name(), draft)),
                () -> schema.execute(view.create().replace("CREATE VIEW " + view.name(), "CREATE VIEW " + draft)));
        try {
            schema.execute("RENAME TABLE %s TO %s".formatted(draft, view.name()));
        } catch (StoreException e) {
            // Without the right to drop it, this error names the draft that is left.
            schema.execute("DROP VIEW IF EXISTS " + draft);
            throw e;
        }
    }

    /** A node may have died before its rename. */
    private void dropDrafts(SchemaObject view) {
        int dot = view.name().indexOf('.');
        String qualifier = view.name().substring(0, dot + 1);
        Pattern draft = Pattern.compile(view.name().substring(dot + 1) + "_\\p{XDigit}{16}", Pattern.CASE_INSENSITIVE);
        String query = "SELECT table_name FROM information_schema.views WHERE table_schema = "
                + (dot < 0 ? "DATABASE()" : "'" + view.name().substring(0, dot) + "'");
        database.shared().read(connection -> connection.rows(query, row -> row.getString(1))).stream()
                .filter(draft.asMatchPredicate())
                .forEach(name -> schema.execute("DROP VIEW IF EXISTS " + qualifier + name));
    }
}
