package io.holdfast.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.ConsumerSpec.Sharing;
import io.holdfast.internal.ra.ActivationConfig;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What activation properties come to, in each provider's spelling. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ActivationSpecTest {
    private final Settings settings = Settings.of(Map.of(
            "storeUrl",
            "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true",
            "nodeName",
            "test",
            "users",
            "alice:secret"));
    private final NodeHandle share = NodeHandle.open(settings, ThreadScheduler.onDaemonThreads());

    @BeforeAll
    void bind() {
        HoldfastManagedConnectionFactory factory = new HoldfastManagedConnectionFactory();
        factory.setClientId("factory");
        FakeNames.bind(Map.of(
                "jms/orders",
                new HoldfastQueue("orders"),
                "java:/news",
                new HoldfastTopic("news"),
                "java:/factory",
                factory.createConnectionFactory((managed, info) -> {
                    throw new AssertionError("A bean takes no connection");
                }),
                "java:app/AppName",
                "shop",
                "java:module/ModuleName",
                "beans"));
    }

    @AfterAll
    void close() {
        FakeNames.unbind();
        share.close();
    }

    private ActivationConfig resolve(String properties) throws Exception {
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        for (String property : properties.split(" ", -1)) {
            String[] pair = property.split("=", 2);
            String setter = "set" + Character.toUpperCase(pair[0].charAt(0)) + pair[0].substring(1);
            HoldfastActivationSpec.class.getMethod(setter, String.class).invoke(spec, pair[1]);
        }
        return spec.properties().resolve(new Client(share, settings), Runnable.class);
    }

    @ParameterizedTest
    @CsvSource({
        "destination=orders, orders, false",
        "destination=jms/orders, orders, false",
        "destination=jms/orders useJndi=false, jms/orders, false",
        "destination=jms/unbound, jms/unbound, false",
        "destination=topic://prices.>, prices.>, true",
        "destination=queue://orders?consumer.prefetchSize=1, orders, false",
        "destination=literal:a::b, a::b, false",
        "destination=eu:orders, eu:orders, false",
        "destination=java:/news, news, true",
        "destination=news destinationType=javax.jms.Topic, news, true",
        "destination=other destinationLookup=java:/news, news, true"
    })
    void destinationIsLookedUpOrTakenByName(String properties, String name, boolean topic) throws Exception {
        assertThat(resolve(properties).spec().destination())
                .isEqualTo(Client.nameOf(topic ? new HoldfastTopic(name) : new HoldfastQueue(name)));
    }

    @ParameterizedTest
    @CsvSource({
        "subscriptionDurability=NonDurable subscriptionName=s, PLAIN, , , false",
        "shareSubscriptions=true subscriptionName=s, SHARED, , s, false",
        "subscriptionDurability=Durable, SHARED_DURABLE, , shop/beans/java.lang.Runnable, false",
        "subscriptionDurability=Durable subscriptionName=s noLocal=true, SHARED_DURABLE, , s, false",
        "subscriptionDurability=Durable subscriptionName=s clientID=c noLocal=true, DURABLE, c, s, true",
        "subscriptionDurability=Durable subscriptionName=s clientId=c shareSubscriptions=true, SHARED_DURABLE, c, s, false",
        "subscriptionDurability=Durable subscriptionName=s connectionFactoryLookup=java:/factory, DURABLE, factory, s, false",
        "clientId=c connectionFactoryLookup=java:/factory userName=alice password=secret, PLAIN, c, , false"
    })
    void subscriptionFollowsFromDurabilityClientIdAndSharing(
            String properties, Sharing sharing, String clientId, String name, boolean noLocal) throws Exception {
        ActivationConfig config = resolve("destinationLookup=java:/news " + properties);

        assertThat(config.spec().sharing()).isEqualTo(sharing);
        assertThat(config.clientId()).isEqualTo(clientId);
        assertThat(config.spec().name()).isEqualTo(name);
        assertThat(config.spec().noLocal()).isEqualTo(noLocal);
    }

    @ParameterizedTest
    @CsvSource({
        "destination=orders useJNDI=true, destination is 'orders'",
        "destination=java:/none, destination is 'java:/none'",
        "destinationLookup=java:/factory, JNDI name of a queue or topic",
        "destinationLookup=java:/news destinationType=jakarta.jms.Queue, the type of topic 'news'",
        "destination=orders connectionFactoryLookup=java:/news, a Holdfast connection factory",
        "destination=orders user=alice password=guess, see the setting users",
        "destination=orders user=alice, see the setting users"
    })
    void whatCannotBeResolvedIsNamed(String properties, String words) {
        assertThatThrownBy(() -> resolve(properties))
                .isInstanceOf(InvalidPropertyException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("guess");
    }

    @ParameterizedTest
    @CsvSource({"maxSessions=1, true", "shareSubscriptions=true, false", "subscriptionName=s, false"})
    void beansOfOneClassShareADurableSubscriptionOnlyIfTheyAskTo(String property, boolean refused) throws Exception {
        String properties = "destination=java:/news subscriptionDurability=Durable " + property;

        assertThat(resolve(properties).wouldShareUnasked(resolve(properties))).isEqualTo(refused);
    }

    @Test
    void aNameThatAsksForAnExclusiveConsumerGivesOneSession() throws Exception {
        assertThat(resolve("destination=orders?consumer.exclusive=true"))
                .returns(true, ActivationConfig::exclusive)
                .returns(1, ActivationConfig::sessions);
    }
}
