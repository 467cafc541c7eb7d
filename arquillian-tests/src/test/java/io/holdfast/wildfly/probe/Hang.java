package io.holdfast.wildfly.probe;

import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.FirstResource;
import org.jboss.tm.XAResourceWrapper;

/** One more participant, which holds its transaction at one point until the test releases it or kills the server. */
public abstract class Hang implements XAResourceWrapper {
    /** Does both pieces of work. Narayana prepares, and then commits, in the order in which resources are enlisted. */
    static void arrange(TransactionManager transactions, Ending ending, String tag, Runnable row, Runnable messages) {
        Runnable hang = switch (ending) {
            case HANG_BEFORE_PREPARE -> () -> hang(tag);
            case HANG_BEFORE_DECISION -> () -> new InPrepare(tag).enlist(transactions);
            case HANG_AFTER_DECISION -> () -> new InFirstCommit(tag).enlist(transactions);
            case HANG_AFTER_MESSAGES_COMMIT, HANG_AFTER_ROW_COMMITS -> () -> new InCommit(tag).enlist(transactions);
            case COMMIT, ROLLBACK -> throw new IllegalArgumentException(ending + " does not hang");
        };
        List<Runnable> steps = switch (ending) {
            case HANG_AFTER_MESSAGES_COMMIT -> List.of(messages, hang, row);
            case HANG_AFTER_ROW_COMMITS -> List.of(row, hang, messages);
            default -> List.of(row, messages, hang);
        };
        steps.forEach(Runnable::run);
    }

    /** A file, because a server that is stopping takes no requests. */
    public static Path releaseFile(Path serverHome, String tag) {
        return serverHome.resolve("release-" + tag);
    }

    final void enlist(TransactionManager transactions) {
        try {
            transactions.getTransaction().enlistResource(this);
        } catch (RollbackException | SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void hang(String tag) {
        System.getLogger("probe").log(System.Logger.Level.INFO, "Hanging: " + tag);
        Path release = releaseFile(Path.of(System.getProperty("jboss.home.dir")), tag);
        try {
            while (!Files.exists(release)) {
                Thread.sleep(50);
            }
        } catch (InterruptedException e) {
            // Returns as if the work were done, as a careless bean would.
            Thread.currentThread().interrupt();
        }
    }

    private static final class InPrepare extends Hang {
        private final String tag;

        InPrepare(String tag) {
            this.tag = tag;
        }

        @Override
        public int prepare(Xid xid) {
            hang(tag);
            return XA_OK;
        }
    }

    private static class InCommit extends Hang {
        private final String tag;

        InCommit(String tag) {
            this.tag = tag;
        }

        @Override
        public void commit(Xid xid, boolean onePhase) {
            hang(tag);
        }
    }

    private static final class InFirstCommit extends InCommit implements FirstResource {
        InFirstCommit(String tag) {
            super(tag);
        }
    }

    /** Recovery asks this DataSource about our branch, finds none, and so counts it as committed. */
    @Override
    public String getJndiName() {
        return Ledger.DATA_SOURCE;
    }

    @Override
    public XAResource getResource() {
        return this;
    }

    @Override
    public String getProductName() {
        return "Hang";
    }

    @Override
    public String getProductVersion() {
        return "1";
    }

    @Override
    public void start(Xid xid, int flags) {}

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public int prepare(Xid xid) {
        return XA_OK;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) {}

    @Override
    public void rollback(Xid xid) {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public Xid[] recover(int flags) {
        return new Xid[0];
    }

    @Override
    public boolean isSameRM(XAResource other) {
        return false;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }
}
