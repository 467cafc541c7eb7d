package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class SendTest {
    private final Cli cli = Cli.onDerby().with("maxMessageBytes", "1MiB");

    @AutoClose
    private final HoldfastConnectionFactory node = cli.startNode("shop-1");

    @TempDir
    Path folder;

    private Message receive() {
        try (JMSContext context = node.createContext()) {
            return context.createConsumer(ORDERS).receive(Traffic.TIMEOUT_MILLIS);
        }
    }

    private String fileOf(byte[] content) throws IOException {
        return Files.write(folder.resolve("body"), content).toString();
    }

    @Test
    void takesHeadersAndTypedProperties() throws JMSException {
        cli.output(
                "send",
                "orders",
                "--text",
                "a",
                "--correlation-id",
                "order 17",
                "--type",
                "Order",
                "--reply-to",
                "replies",
                "--priority",
                "7",
                "--delay",
                "1",
                "--time-to-live",
                "600000",
                "--property",
                "region= EU=1:",
                "--property",
                "amount:int=5",
                "--property",
                "urgent:boolean=TRUE",
                "--property",
                "rate:double=1.5");

        Message message = receive();
        assertThat(List.of(
                        message.getJMSCorrelationID(),
                        message.getJMSType(),
                        message.getJMSReplyTo(),
                        message.getJMSPriority()))
                .isEqualTo(List.of("order 17", "Order", new HoldfastQueue("replies"), 7));
        assertThat(message.getJMSDeliveryTime() - message.getJMSTimestamp()).isOne();
        assertThat(message.getJMSExpiration() - message.getJMSTimestamp()).isEqualTo(600_000);
        assertThat(List.of(
                        message.getObjectProperty("region"),
                        message.getObjectProperty("amount"),
                        message.getObjectProperty("urgent"),
                        message.getObjectProperty("rate")))
                .isEqualTo(List.of(" EU=1:", 5, true, 1.5));
    }

    @Test
    void showGivesEachPropertysTypeAndEnds() {
        cli.output("send", "orders", "--text", "a", "--property", "region=EU ", "--property", "amount:long=5");

        assertThat(cli.output("show", cli.column("id", "browse", "orders").get(0)))
                .contains("region = \"EU \" (String)", "amount = 5 (long)");
    }

    @Test
    void publishesStandardInputToATopic() {
        subscribe(node, "audit", "billing");
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Terminal terminal = new Terminal(
                new ByteArrayInputStream("caf\u00e9\n".getBytes(StandardCharsets.UTF_8)),
                nowhere,
                nowhere,
                null,
                Map.of());

        assertThat(HoldfastCommand.run(
                        terminal,
                        cli.arguments("send", "news", "--topic", "--file", "-", "--count", "2")
                                .toArray(String[]::new)))
                .isZero();

        for (String subscription : List.of("audit", "billing")) {
            assertThat(drain(node, subscription)).containsExactly("caf\u00e9\n", "caf\u00e9\n");
        }
    }

    @Test
    void aTextFileLosesOnlyItsByteOrderMarkAndBytesLoseNothing() throws IOException, JMSException {
        byte[] content = "\uFEFF caf\u00e9\r\n".getBytes(StandardCharsets.UTF_8);

        cli.output("send", "orders", "--file", fileOf(content));
        assertThat(receive().getBody(String.class)).isEqualTo(" caf\u00e9\r\n");

        cli.output("send", "orders", "--file", fileOf(content), "--bytes");
        assertThat(receive().getBody(byte[].class)).isEqualTo(content);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "ISO-8859-1"})
    void anotherEncodingIsRefused(String charset) throws IOException {
        assertRefused("--bytes", "--file", fileOf("caf\u00e9".getBytes(charset)));
    }

    @Test
    void aBodyPastTheLimitIsRefused() throws IOException {
        assertRefused("maxMessageBytes", "--bytes", "--file", fileOf(new byte[(1 << 20) + 1]));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            either --text or --file | --count 1
            either --text or --file | --text a --file b
            does not exist          | --file missing
            NAME=VALUE              | --text a --property region
            is no int               | --text a --property amount:int=5.5
            is no boolean           | --text a --property urgent:boolean=yes
            type must be            | --text a --property amount:money=5
            given twice             | --text a --property a=1 --property a:int=2
            from 0 to 9             | --text a --priority 10
            """)
    void badInputIsNamed(String cause, String options) {
        assertRefused(cause, options.split(" ", -1));
    }

    private void assertRefused(String cause, String... options) {
        Cli.Result result = cli.attempt(
                Stream.concat(Stream.of("send", "orders"), Stream.of(options)).toArray(String[]::new));

        assertThat(result.exitCode()).isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(result.err()).contains(cause);
        assertThat(drain(node, ORDERS)).isEmpty();
    }
}
