package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Jvm;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;

/** A node in a JVM of its own, which a test can kill or freeze. That node takes one command a line, and answers each. */
final class ChildNode implements AutoCloseable {
    private final Process process;
    private final Path log;

    /** The overrides are pairs of key and value. */
    ChildNode(Map<String, String> store, Path folder, String... overrides) throws IOException {
        List<String> arguments = new ArrayList<>();
        store.forEach((key, value) -> arguments.addAll(List.of(key, value)));
        arguments.addAll(List.of(overrides));
        log = Files.createTempFile(folder, "node", ".log");
        process = new ProcessBuilder(Jvm.command(ChildNode.class.getName(), arguments))
                .directory(folder.toFile())
                .redirectError(log.toFile())
                .start();
    }

    /** Returns the command's result, or the simple name of what the command threw. */
    String ask(String command) throws IOException {
        process.outputWriter().write(command + "\n");
        process.outputWriter().flush();
        String answer = process.inputReader().readLine();
        assertThat(answer).as(Files.readString(log)).isNotNull();
        return answer;
    }

    void tell(String command) throws IOException {
        assertThat(ask(command)).as(Files.readString(log)).isEqualTo("done");
    }

    /** Sends a signal, such as KILL, STOP or CONT. */
    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws IOException {
        TestNode node = new TestNode(Map.of(), args);
        JMSContext context = OnCluster.transacted(node);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = commands.readLine()) != null; ) {
            try {
                System.out.println(run(line.split(" ", 2), node, context));
            } catch (JMSRuntimeException | XAException e) {
                System.getLogger(ChildNode.class.getName()).log(System.Logger.Level.INFO, line, e);
                System.out.println(e.getClass().getSimpleName());
            }
        }
        System.exit(0);
    }

    private static String run(String[] words, TestNode node, JMSContext context) throws XAException {
        switch (words[0]) {
            case "await" -> node.awaitRole(words[1]);
            case "client" -> OnCluster.client(node, words[1]);
            case "commit" -> context.commit();
            case "prepare" -> OnCluster.answerInBranch(node, xid(words[1])).prepare(xid(words[1]));
            case "answer" -> {
                String text = next(context.createConsumer(OnCluster.QUEUE));
                context.createProducer().send(OnCluster.REPLIES, "child's re " + text);
                return text;
            }
            case "ask" -> {
                context.createProducer()
                        .setJMSReplyTo(context.createTemporaryQueue())
                        .send(OnCluster.REPLIES, "question");
                context.commit();
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }
}
