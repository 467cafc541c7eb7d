package io.holdfast.wildfly;

import static io.holdfast.wildfly.DerbyNetworkServer.ORDERS;
import static io.holdfast.wildfly.DerbyNetworkServer.STORE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/** The work that is still open in the failover demo's two databases, as their administrator sees it. */
record Unfinished(DerbyNetworkServer derby) {
    private static final String BRANCHES = "SYSCS_DIAG.TRANSACTION_TABLE WHERE global_xid IS NOT NULL";

    /** Holdfast's prepared branches and the application's. */
    long inDoubt() throws IOException {
        return count(STORE, "HF_BRANCH") + count(ORDERS, BRANCHES + " AND status = 'PREPARED'");
    }

    /** In the order in which a message moves, so that none is missed on its way. */
    long messages() throws IOException {
        return count(STORE, "HF_INBOX") + count(STORE, "HF_MESSAGE");
    }

    /** Reads past the locks of the transactions in doubt, at which the sample's own counts would wait. */
    long fulfilmentsSoFar() throws IOException {
        return count(ORDERS, "fulfilments");
    }

    /**
     * Derby keeps a dead client's branch that was ended but never prepared, and its locks, until the transaction's
     * time-out five minutes later. No recovery lists it, and it can only roll back.
     */
    int rollBackUnpreparedOf(String deadNodeIdentifier) throws IOException {
        String suffix = HexFormat.of().formatHex(deadNodeIdentifier.getBytes(UTF_8));
        List<DerbyXid> abandoned =
                column(ORDERS, "SELECT global_xid FROM " + BRANCHES + " AND status <> 'PREPARED'").stream()
                        .map(DerbyXid::parse)
                        .filter(xid -> xid.global().endsWith(suffix))
                        .toList();
        return using(ORDERS, connection -> {
            for (Xid xid : abandoned) {
                connection.getXAResource().rollback(xid);
            }
            return abandoned.size();
        });
    }

    private long count(String database, String rows) throws IOException {
        return Long.parseLong(column(database, "SELECT COUNT(*) FROM " + rows).get(0));
    }

    private List<String> column(String database, String query) throws IOException {
        return using(database, pooled -> {
            try (Connection connection = pooled.getConnection();
                    Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(query + " WITH UR")) {
                List<String> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
                return values;
            }
        });
    }

    private interface Task<T> {
        T run(XAConnection connection) throws SQLException, XAException;
    }

    private <T> T using(String database, Task<T> task) throws IOException {
        try {
            XAConnection connection = derby.connect(database);
            try {
                return task.run(connection);
            } finally {
                connection.close();
            }
        } catch (SQLException | XAException e) {
            throw new IOException("A call to database " + database + " failed", e);
        }
    }

    record DerbyXid(int format, String global, String qualifier) implements Xid {
        /** Derby writes (format,global,qualifier), the last two in hex. */
        static DerbyXid parse(String text) {
            String[] parts = text.substring(1, text.length() - 1).split(",", -1);
            return new DerbyXid(Integer.parseInt(parts[0]), parts[1], parts[2]);
        }

        @Override
        public int getFormatId() {
            return format;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return HexFormat.of().parseHex(global);
        }

        @Override
        public byte[] getBranchQualifier() {
            return HexFormat.of().parseHex(qualifier);
        }
    }
}
