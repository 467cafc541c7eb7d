package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.io.Writer;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class CommandsTest {
    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
    private final StringWriter err = new StringWriter();

    private int run(Writer out, String... args) {
        String[] all = Stream.concat(Stream.of("--set", "storeUrl=" + url), Stream.of(args))
                .toArray(String[]::new);
        return Cli.run(new PrintWriter(out), new PrintWriter(err), all);
    }

    private String output(String... args) {
        StringWriter out = new StringWriter();
        assertThat(run(out, args)).as(err::toString).isZero();
        return out.toString();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@pom.xml",
                "--count",
                "status",
                "${user.home}",
                "\"quoted\"",
                "100%s",
                "a\\b",
                "",
                "\ud83d\udce6"
            })
    void textStaysText(String text) {
        output("send", "q", "--text", text);

        assertThat(output("receive", "q")).isEqualTo(text + System.lineSeparator());
    }

    @Test
    void aBodyTakesOneLineAndNoControlCharacterGetsThrough() {
        output("send", "q", "--text", "two\nlines \\n \u001b[2J");

        assertThat(output("receive", "q").lines()).containsExactly("two\\nlines \\\\n \\u001b[2J");
    }

    @Test
    void everyBodyTypeIsShown() throws JMSException {
        Properties settings = new Properties();
        settings.setProperty("storeUrl", url);
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings)) {
            JMSContext context = factory.createContext();
            Queue queue = context.createQueue("q");
            StreamMessage stream = context.createStreamMessage();
            stream.writeInt(1);
            stream.writeString("b");
            context.createProducer()
                    .send(queue, new byte[] {1, 2, 3})
                    .send(queue, Map.<String, Object>of("b", 2, "a", true))
                    .send(queue, stream)
                    .send(queue, (Serializable) 42L)
                    .send(queue, context.createMessage());
        }

        assertThat(output("receive", "q").lines()).containsExactly("AQID", "{a=true, b=2}", "[1, b]", "42", "");
    }

    @Test
    void aMessageThatCouldNotBePrintedIsNotConsumed() throws IOException {
        output("send", "q", "--text", "precious");
        Writer closed = Writer.nullWriter();
        closed.close();

        assertThat(run(closed, "receive", "q")).isOne();

        assertThat(output("receive", "q").lines()).containsExactly("precious");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            send q                          | --text
            send q --text x --count 0       | 1 or more
            receive q --count many          | many
            status --set leaseMilis=5       | Unknown setting 'leaseMilis'
            status --set leaseMillis        | has no value
            status --config absent          | does not exist
            status storePassword=s3cret     | Unmatched
            """)
    void wrongInputIsNamed(String line, String words) {
        assertThat(run(new StringWriter(), line.split(" "))).isEqualTo(2);

        assertThat(err.toString()).contains(words).doesNotContain("s3cret", "\tat ");
    }
}
