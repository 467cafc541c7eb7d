package io.holdfast.benchmarks.failover;

import io.holdfast.testkit.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** What can befall a cluster. */
enum Fault {
    KILL,
    CLEAN_STOP,
    FREEZE,
    FREEZE_IN_TRANSACTION,
    PARTITION,
    PARTITION_IN_TRANSACTION,
    /** The database crashes and is started at once. */
    DATABASE_RESTART,
    /** The database stays down until the master has given up its lease. */
    DATABASE_OUTAGE,
    CUT_BEFORE_COMMIT,
    CUT_AFTER_COMMIT,
    /** Every link is dropped, and none is let in until another node has taken over. */
    CUT_OFF,
    KILL_WITH_STANDBY,
    KILL_STANDBY,
    CLEAN_STOP_STANDBY,
    /** For two leases, from just after it has received a message. */
    FREEZE_STANDBY,
    PARTITION_STANDBY,
    CUT_OFF_STANDBY,
    /** For long enough that the database may end its session. */
    FREEZE_STANDBY_IN_TRANSACTION,
    CUT_STANDBY_BEFORE_COMMIT,
    CUT_STANDBY_AFTER_COMMIT;

    /** Causes the fault, waits for service, and then mends it. Returns the time to the first delivery. */
    Duration strike(Cluster cluster, Random random) throws IOException, InterruptedException {
        Member master = cluster.awaitSteady();
        List<Member> standbys = cluster.others(master);
        Member standby = standbys.get(random.nextInt(standbys.size()));
        FaultInjector onMaster = new FaultInjector(cluster, master, true, random);
        FaultInjector onStandby = new FaultInjector(cluster, standby, false, random);
        return switch (this) {
            case KILL -> onMaster.end("KILL");
            case CLEAN_STOP -> onMaster.end("TERM");
            case FREEZE -> onMaster.freeze();
            case FREEZE_IN_TRANSACTION -> onMaster.freezeInTransaction();
            case PARTITION -> onMaster.isolate(FaultProxy::stall);
            case PARTITION_IN_TRANSACTION -> onMaster.partitionInTransaction();
            case DATABASE_RESTART -> onMaster.restartDatabase(false);
            case DATABASE_OUTAGE -> onMaster.restartDatabase(true);
            case CUT_BEFORE_COMMIT -> onMaster.cutAtCommit(FaultProxy::cutBeforeRequest);
            case CUT_AFTER_COMMIT -> onMaster.cutAtCommit(FaultProxy::cutAfterRequest);
            case CUT_OFF -> onMaster.isolate(FaultProxy::cut);
            case KILL_WITH_STANDBY -> onMaster.killWith(standby);
            case KILL_STANDBY -> onStandby.end("KILL");
            case CLEAN_STOP_STANDBY -> onStandby.end("TERM");
            case FREEZE_STANDBY -> onStandby.freeze();
            case PARTITION_STANDBY -> onStandby.isolate(FaultProxy::stall);
            case CUT_OFF_STANDBY -> onStandby.isolate(FaultProxy::cut);
            case FREEZE_STANDBY_IN_TRANSACTION -> onStandby.freezeInTransaction();
            case CUT_STANDBY_BEFORE_COMMIT -> onStandby.cutAtCommit(FaultProxy::cutBeforeRequest);
            case CUT_STANDBY_AFTER_COMMIT -> onStandby.cutAtCommit(FaultProxy::cutAfterRequest);
        };
    }
}
