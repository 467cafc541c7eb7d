package io.holdfast.internal.jmx;

import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.MessageInfo;
import io.holdfast.internal.admin.Outcome;
import io.holdfast.internal.admin.StoreStatus;
import java.util.List;

/** A store as one node sees it, under {@code io.holdfast:type=Store}. Rates and means are 0 unless that node is master. */
public interface StoreMXBean {
    StoreStatus getStatus();

    long getDepth();

    /** Says how old the depths and ages are. A deep backlog is counted less often, but at least once a minute. */
    long getCountAgeMillis();

    long getOldestAgeMillis();

    int getBranchesInDoubt();

    long getOldestInDoubtMillis();

    long getBatches();

    double getBatchesPerSecond();

    double getBatchSize();

    double getCommitMillis();

    /** Counts the messages in the queues that dead or expired messages go to. */
    long getDeadLetters();

    List<DestinationInfo> destinations();

    /** This and the next four take a {@link DestinationInfo#key}, and work on any node. An empty selector means all. */
    List<ConsumersInfo> consumers(String key);

    List<MessageInfo> browse(String key, String selector, int limit);

    Outcome retry(String key, String selector);

    Outcome delete(String key, String selector);

    void setPaused(String key, boolean paused);

    List<BranchInfo> branches();

    BranchInfo commitBranch(String xid);

    BranchInfo rollBackBranch(String xid);

    BranchInfo forgetBranch(String xid);

    /** Returns the name of the new master. */
    String handOver();
}
