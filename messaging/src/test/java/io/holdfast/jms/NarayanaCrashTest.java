package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.XAJMSContext;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A program with a pool, Narayana and no setting is killed with a prepared branch, and is started again. */
@FullSuite
@Timeout(120)
class NarayanaCrashTest {
    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"commit, Received sent", "prepare, Received null"})
    void recoveryFollowsTheTransactionLog(String killedIn, String outcome) throws Exception {
        String url = postgres.createDatabase();
        Process first = start(url, killedIn);
        try {
            assertThat(first.inputReader().lines().anyMatch("Waiting"::equals)).isTrue();
        } finally {
            first.destroyForcibly().waitFor();
        }

        Process second = start(url, "");
        try {
            assertThat(second.inputReader().lines()).contains("In doubt: 1", "In doubt: 0", outcome);
        } finally {
            second.destroyForcibly().waitFor();
        }
    }

    private Process start(String url, String killedIn) throws IOException {
        return new ProcessBuilder(Jvm.command(
                        NarayanaCrashTest.class.getName(),
                        List.of(url, postgres.user(), postgres.password(), killedIn)))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
    }

    public static void main(String[] arguments) throws Exception {
        jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(0);
        TransactionManager manager = StandaloneNarayana.start(Path.of("log"));
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(arguments[0]);
            pool.setUsername(arguments[1]);
            pool.setPassword(arguments[2]);
            try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(pool, new Properties());
                    XAJMSContext context = factory.createXAContext()) {
                if (arguments[3].isEmpty()) {
                    recover(factory, context.getXAResource());
                } else {
                    sendAndWait(manager, context, arguments[3]);
                }
            }
        }
    }

    /** Another resource holds the transaction up, just after Holdfast's prepare or just before its commit. */
    private static void sendAndWait(TransactionManager manager, XAJMSContext context, String verb) throws Exception {
        List<XAResource> resources = verb.equals("commit")
                ? List.of(waitingIn(verb), context.getXAResource())
                : List.of(context.getXAResource(), waitingIn(verb));
        manager.begin();
        for (XAResource resource : resources) {
            manager.getTransaction().enlistResource(resource);
        }
        context.createProducer().send(TestNode.QUEUE, "sent");
        manager.commit();
    }

    /** Narayana logs a proxy by serializing it, and calls it again in recovery, where it no longer waits. */
    private static XAResource waitingIn(String verb) {
        long process = ProcessHandle.current().pid();
        return (XAResource) Proxy.newProxyInstance(
                XAResource.class.getClassLoader(),
                new Class<?>[] {XAResource.class},
                (InvocationHandler & Serializable) (proxy, method, values) -> {
                    if (method.getName().equals(verb) && ProcessHandle.current().pid() == process) {
                        System.out.println("Waiting");
                        new CountDownLatch(1).await();
                    }
                    return switch (method.getName()) {
                        case "prepare", "hashCode" -> 0;
                        case "isSameRM", "setTransactionTimeout", "equals" -> false;
                        default -> null;
                    };
                });
    }

    private static void recover(HoldfastConnectionFactory factory, XAResource resource) throws XAException {
        int scan = XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN;
        System.out.println("In doubt: " + resource.recover(scan).length);
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            StandaloneNarayana.recoverWith(resource);
            return resource.recover(scan).length == 0;
        });
        System.out.println("In doubt: " + resource.recover(scan).length);
        System.out.println("Received "
                + factory.createContext().createConsumer(TestNode.QUEUE).receiveBody(String.class, 3000));
    }
}
