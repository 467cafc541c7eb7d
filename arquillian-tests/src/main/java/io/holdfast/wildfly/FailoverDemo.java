package io.holdfast.wildfly;

import static io.holdfast.wildfly.Console.say;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** {@code mvn -Pdemo verify -Ddemo.failover}: two servers work one queue on a Derby network server, and the master is killed. */
final class FailoverDemo {
    private static final String A = "node-a";
    private static final String B = "node-b";
    private static final int ORDERS_PER_STAGE = 100;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** The sample's counts, and what the customers and the databases say beside them. */
    record Outcome(Sample.Counts counts, long confirmed, long unconfirmed, long inDoubt, long waiting) {
        boolean isExact() {
            return counts.fulfilled() == counts.placed()
                    && counts.duplicates() == 0
                    && counts.placed() >= confirmed
                    && counts.placed() <= confirmed + unconfirmed
                    && inDoubt == 0
                    && waiting == 0;
        }
    }

    private final DemoServer a;
    private final DemoServer b;
    private final Unfinished unfinished;

    private FailoverDemo(DemoServer a, DemoServer b, Unfinished unfinished) {
        this.a = a;
        this.b = b;
        this.unfinished = unfinished;
    }

    /** Takes a stopped WildFly after install.cli, and makes a pair of it. Throws unless the counts come out exact. */
    static Outcome run(Installation first, boolean stayUp) throws IOException, InterruptedException {
        String name = String.valueOf(first.home().getFileName());
        say("Starting a Derby network server, for Holdfast's store and the sample's orders");
        try (DerbyNetworkServer derby = DerbyNetworkServer.start(name + "-derby")) {
            derby.serve(first);
            first.deployAtBoot(Build.sample());
            Installation second =
                    Installation.copyOf(first.home(), name + "-b", first.ports().nextFree());
            try (DemoServer a = server(first, A);
                    DemoServer b = server(second, B)) {
                say("Starting %s; its log is %s".formatted(A, first.log()));
                a.startAs("MASTER");
                say("Starting %s; its log is %s".formatted(B, second.log()));
                b.startAs("STANDBY");
                Outcome outcome = new FailoverDemo(a, b, new Unfinished(derby)).show();
                if (stayUp) {
                    say("The pages are at %s and %s"
                            .formatted(a.sample().page(), b.sample().page()));
                    say("Press Ctrl-C to stop.");
                    a.awaitExit();
                    b.awaitExit();
                }
                return outcome;
            }
        }
    }

    private static DemoServer server(Installation installation, String name) {
        List<String> options = new ArrayList<>(Installation.QUICK_RECOVERY);
        options.addAll(List.of("-Djboss.node.name=" + name, "-Djboss.tx.node.id=" + name));
        return new DemoServer(installation, options);
    }

    private Outcome show() throws IOException, InterruptedException {
        Customers customers = new Customers(List.of(a.sample(), b.sample()));
        try (customers) {
            say("%s is master and %s is standby. Placing orders at both".formatted(A, B));
            customers.start();
            awaitBothAtWork();
            killTheMaster(customers);
            awaitMoreFulfilments();
        }
        restartTheKilled();
        awaitSettled();
        try (customers) {
            say("%s is back as standby. Placing orders at both".formatted(A));
            customers.start();
            awaitBothAtWork();
        }
        awaitSettled();
        return report(customers);
    }

    private void awaitBothAtWork() throws IOException, InterruptedException {
        long beforeOnA = a.sample().handled();
        long beforeOnB = b.sample().handled();
        awaitMoreFulfilments();
        if (!Condition.await(
                TIMEOUT, () -> a.sample().handled() > beforeOnA && b.sample().handled() > beforeOnB)) {
            throw new IllegalStateException("Only one server works the queue; see the servers' logs");
        }
        say("Both work the queue: %s handled %s orders, and %s handled %s"
                .formatted(A, a.sample().handled() - beforeOnA, B, b.sample().handled() - beforeOnB));
    }

    private void awaitMoreFulfilments() throws IOException, InterruptedException {
        long goal = unfinished.fulfilmentsSoFar() + ORDERS_PER_STAGE;
        if (!Condition.await(TIMEOUT, () -> unfinished.fulfilmentsSoFar() >= goal)) {
            throw new IllegalStateException("Orders are not being fulfilled; see the servers' logs");
        }
    }

    private void killTheMaster(Customers customers) throws IOException, InterruptedException {
        a.kill();
        long killedAtNanos = System.nanoTime();
        long before = customers.confirmed();
        say("Killed %s after %s orders. On Derby the standby waits for the lease to run out".formatted(A, before));
        b.awaitRole("MASTER");
        say(String.format(
                Locale.ROOT,
                "%s is master after %.1f s, and took %d orders meanwhile",
                B,
                (System.nanoTime() - killedAtNanos) / 1e9,
                customers.confirmed() - before));
    }

    private void restartTheKilled() throws IOException, InterruptedException {
        int unprepared = unfinished.rollBackUnpreparedOf(A);
        if (unprepared > 0) {
            say("Unprepared transactions of %s rolled back, ahead of Derby's time-out: %s".formatted(A, unprepared));
        }
        say("Orders pause. Branches in doubt: %s. Starting %s again, to settle its own"
                .formatted(unfinished.inDoubt(), A));
        a.startAs("STANDBY");
    }

    private void awaitSettled() throws IOException, InterruptedException {
        // Once more at the end, since a message's branch may be gone before its row's.
        if (!Condition.await(TIMEOUT, () -> unfinished.inDoubt() + unfinished.messages() + unfinished.inDoubt() == 0)) {
            throw new IllegalStateException("%s branches are still in doubt and %s messages wait; see the servers' logs"
                    .formatted(unfinished.inDoubt(), unfinished.messages()));
        }
    }

    private Outcome report(Customers customers) throws IOException, InterruptedException {
        Sample.Counts counts = b.sample().counts();
        Outcome outcome = new Outcome(
                counts, customers.confirmed(), customers.unconfirmed(), unfinished.inDoubt(), unfinished.messages());
        say("Customers saw %s orders confirmed, and %s unconfirmed"
                .formatted(outcome.confirmed(), outcome.unconfirmed()));
        say("placed %s, fulfilled %s, duplicates %s, in doubt %s"
                .formatted(counts.placed(), counts.fulfilled(), counts.duplicates(), outcome.inDoubt()));
        if (!outcome.isExact()) {
            throw new IllegalStateException("The counts do not agree: " + outcome);
        }
        return outcome;
    }
}
