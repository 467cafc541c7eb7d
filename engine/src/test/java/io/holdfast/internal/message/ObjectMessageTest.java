package io.holdfast.internal.message;

import static io.holdfast.internal.message.Fixtures.MESSAGES;
import static io.holdfast.internal.message.Fixtures.received;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import java.io.File;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectMessageTest {
    record Order(int cents) implements Serializable {}

    record Answer(String text) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, java.lang.reflect.Method method, Object[] arguments) {
            return text;
        }
    }

    static final class Forgiving implements Serializable {
        private static final long serialVersionUID = 1L;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeObject(new File("x"));
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            try {
                in.readObject();
            } catch (InvalidClassException e) {
                // Skips what is left of the refused object, so that the stream ends cleanly.
                in.skipBytes(Integer.MAX_VALUE);
            }
        }
    }

    private static ObjectMessage holding(Object object, String... trustedPackages) throws JMSException {
        ObjectMessage sent = MESSAGES.object();
        sent.setObject((Serializable) object);
        EncodedMessage encoded = MESSAGES.encode(sent);
        return (ObjectMessage) new Messages(List.of(trustedPackages)).decode(encoded.headers(), encoded.body());
    }

    static Stream<Object> jdkValues() {
        var properties = new Properties();
        properties.setProperty("a", "b");
        return Stream.of(
                "s",
                'c',
                1L,
                new BigDecimal("1.50"),
                new UUID(1, 2),
                URI.create("urn:a"),
                Instant.EPOCH,
                Duration.ofDays(1),
                ZonedDateTime.parse("2020-01-01T00:00+01:00[Europe/Paris]"),
                TimeUnit.DAYS,
                new java.sql.Timestamp(1),
                new GregorianCalendar(2020, 1, 1),
                Locale.FRANCE,
                Currency.getInstance("EUR"),
                List.of(1),
                List.of(1, 2, 3),
                Set.of(1),
                Map.of(1, 2),
                Arrays.asList("a", "b"),
                Collections.emptyList(),
                Collections.unmodifiableMap(new TreeMap<>(Map.of(1, 2))),
                new HashSet<>(Set.of(1)),
                new LinkedHashMap<>(Map.of(1, 2)),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                new CopyOnWriteArrayList<>(List.of(1)),
                EnumSet.of(DayOfWeek.MONDAY),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
                properties,
                BitSet.valueOf(new long[] {5}),
                new int[][] {{1}},
                new byte[3_000_000]);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("jdkValues")
    void jdkValuesAndCollectionsNeedNoSetting(Object value) throws JMSException {
        assertThat(holding(value).getBody(Object.class)).isEqualTo(value);
    }

    @Test
    void holdsASnapshot() throws JMSException {
        var list = new ArrayList<>(List.of(1));
        ObjectMessage message = MESSAGES.object();
        message.setObject(list);
        list.add(2);
        message.getBody(List.class).clear();
        assertThat(message.getObject()).isEqualTo(List.of(1));
    }

    @Test
    void aFailedSetKeepsTheOldObject() throws JMSException {
        ObjectMessage message = MESSAGES.object();
        message.setObject("old");
        assertThatThrownBy(() -> message.setObject(new Object[] {new Object()}))
                .isInstanceOf(MessageFormatException.class);
        assertThat(message.getObject()).isEqualTo("old");
        assertThatThrownBy(() -> received(message).setObject("new")).isInstanceOf(MessageNotWriteableException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"io.holdfast.internal.message", "io.holdfast", " io.holdfast.* ", "*"})
    void aTrustedPackageCoversItsSubpackages(String trusted) throws JMSException {
        assertThat(holding(new Order(5), trusted).getObject()).isEqualTo(new Order(5));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "io.hold", "com.example"})
    void theRefusalNamesTheClassAndTheSetting(String trusted) throws JMSException {
        ObjectMessage message = holding(List.of(new Order(5)), trusted);
        assertThatThrownBy(message::getObject)
                .isInstanceOf(MessageFormatException.class)
                .hasMessageContainingAll(Order.class.getName(), "trustedPackages");
        assertThat(message.isBodyAssignableTo(Object.class)).isFalse();
    }

    @Test
    void anUntrustedObjectCanStillBeForwarded() throws JMSException {
        EncodedMessage forwarded = MESSAGES.encode(holding(new Order(5)));
        Message message = new Messages(List.of("*")).decode(forwarded.headers(), forwarded.body());
        assertThat(message.getBody(Order.class)).isEqualTo(new Order(5));
    }

    @Test
    void aSwallowedRefusalStillFails() {
        assertThatThrownBy(() -> holding(new Forgiving(), "io.holdfast").getObject())
                .hasMessageContaining("java.io.File");
    }

    @Test
    void aProxyNeedsTrust() throws JMSException {
        Object proxy =
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Queue.class}, new Answer("q"));
        assertThat(holding(proxy, "*").getBody(Queue.class).getQueueName()).isEqualTo("q");
        assertThatThrownBy(() -> holding(proxy).getObject()).hasMessageContaining("trustedPackages");
    }

    @Test
    void nestingIsLimitedEvenWhenAllIsTrusted() throws JMSException {
        assertThat(holding(nested(PayloadFilter.MAX_DEPTH - 1), "*").getObject())
                .isInstanceOf(Object[].class);
        assertThatThrownBy(
                        () -> holding(nested(PayloadFilter.MAX_DEPTH + 1), "*").getObject())
                .isInstanceOf(MessageFormatException.class)
                .hasMessageContaining("limit of 128");
    }

    @Test
    void anArrayCannotClaimMoreThanThePayloadCouldFill() throws JMSException {
        byte[] frame = ObjectCodec.serialize(new long[0], BodyLimit.NONE);
        ByteBuffer.wrap(frame).putInt(frame.length - Frame.CHECKSUM_BYTES - Integer.BYTES, Integer.MAX_VALUE - 8);
        assertThatThrownBy(() -> ObjectCodec.deserialize(frame, new TrustedClasses(List.of("*"), type -> false)))
                .isInstanceOf(MessageFormatException.class)
                .hasMessageContaining("arrays claim");
    }

    @Test
    void classesComeFromTheContextLoaderAndOnlyOnRequest() throws JMSException {
        Thread thread = Thread.currentThread();
        ClassLoader original = thread.getContextClassLoader();
        List<String> asked = new ArrayList<>();
        thread.setContextClassLoader(new ClassLoader(original) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                asked.add(name);
                return super.loadClass(name, resolve);
            }
        });
        try {
            ObjectMessage message = holding(new Order(5), "*");
            assertThat(asked).doesNotContain(Order.class.getName());
            message.getObject();
            assertThat(asked).contains(Order.class.getName());
        } finally {
            thread.setContextClassLoader(original);
        }
    }

    private static Object nested(int depth) {
        Object[] outer = {};
        for (int i = 1; i < depth; i++) {
            outer = new Object[] {outer};
        }
        return outer;
    }
}
