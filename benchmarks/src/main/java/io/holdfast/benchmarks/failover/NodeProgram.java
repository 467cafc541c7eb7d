package io.holdfast.benchmarks.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.jms.HoldfastConnectionFactory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Properties;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** A node process. Each line that it reads winds its load down a step, and it ends when its input does. */
public final class NodeProgram {
    /** Stands among the settings, and puts one commit in the place of two phases. */
    static final String ONE_COMMIT = "oneCommit";

    private NodeProgram() {}

    /** The arguments are a name for this run of the node, and then its settings as {@code key=value}. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        // Events have the real standard output to themselves, though MariaDB's driver logs to this one.
        System.setOut(System.err);
        Properties settings = new Properties();
        Stream.of(arguments).skip(1).map(pair -> pair.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
        boolean oneCommit = settings.remove(ONE_COMMIT) != null;
        HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(factory::close));
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            System.getLogger("load").log(System.Logger.Level.ERROR, "The load has failed", failure);
            Runtime.getRuntime().halt(1);
        });
        Thread watcher = new Thread(NodeProgram::reportRoles);
        watcher.setDaemon(true);
        watcher.start();

        Load load = new Load(factory, settings.getProperty("nodeName"), arguments[0]);
        if (oneCommit) {
            Settings parsed = Settings.of(settings);
            NodeHandle node = NodeHandle.open(parsed, ThreadScheduler.onDaemonThreads());
            Runtime.getRuntime().addShutdownHook(new Thread(node::close));
            load.start(() -> new OneCommit(node, parsed));
        } else {
            load.start(null);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (input.readLine() != null) {
            load.windDown();
            Event.print(Event.Type.IDLE, "");
        }
    }

    private static void reportRoles() {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        try {
            ObjectName node = beans.queryNames(new ObjectName("io.holdfast:type=Node,*"), null).stream()
                    .filter(bean -> !Stores.OUTPUTS.equals(bean.getKeyProperty("storeName")))
                    .findFirst()
                    .orElseThrow();
            for (String reported = ""; ; Load.pause(Duration.ofMillis(10))) {
                String role = (String) beans.getAttribute(node, "Role");
                if (!role.equals(reported)) {
                    reported = role;
                    Event.print(Event.Type.ROLE, role);
                }
            }
        } catch (JMException stopped) {
            Event.print(Event.Type.ROLE, "STOPPED");
        }
    }
}
