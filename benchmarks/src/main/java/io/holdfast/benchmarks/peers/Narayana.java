package io.holdfast.benchmarks.peers;

import com.arjuna.ats.arjuna.common.CoreEnvironmentBeanException;
import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.transaction.TransactionManager;
import java.util.stream.Stream;

/** A transaction manager that always takes two phases. Its log is in memory, so that only the provider's syncs count. */
final class Narayana {
    private Narayana() {}

    static TransactionManager start() throws CoreEnvironmentBeanException {
        Stream.of(
                        BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class),
                        BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, "communicationStore"),
                        BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, "stateStore"))
                .forEach(store -> store.setObjectStoreType(VolatileStore.class.getName()));
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("bench");
        // These two would listen on a port.
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName(UuidProcessId.class.getName());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoordinatorEnvironmentBean().setCommitOnePhase(false);
        arjPropertyManager.getCoordinatorEnvironmentBean().setDynamic1PC(false);
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }
}
