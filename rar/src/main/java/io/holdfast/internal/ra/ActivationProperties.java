package io.holdfast.internal.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.ConsumerOptions;
import io.holdfast.internal.client.ConsumerSpec;
import io.holdfast.internal.client.ConsumerSpec.Sharing;
import io.holdfast.internal.client.DestinationSyntax;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.text.Text;
import jakarta.jms.Destination;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.resource.spi.InvalidPropertyException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and resolves a bean's activation properties. An empty property counts as not given. */
public final class ActivationProperties {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int DEFAULT_SESSIONS = 8;
    private static final int MAX_SESSIONS = 1000;

    private final Map<String, String> values = new HashMap<>();

    public void set(String property, @Nullable String value) {
        String text = value == null ? "" : value;
        values.put(property, property.equals("password") ? text : text.strip());
    }

    public String get(String property) {
        return values.getOrDefault(property, "");
    }

    private Optional<String> find(String property) {
        return Optional.of(get(property)).filter(value -> !value.isEmpty());
    }

    private boolean is(String property, String value) {
        return get(property).equalsIgnoreCase(value);
    }

    /** Checks what needs no look-up. */
    public void check() throws InvalidPropertyException {
        if (get("destinationLookup").isEmpty() && get("destination").isEmpty()) {
            throw new InvalidPropertyException(
                    "Set the activation property destinationLookup (a JNDI name) or destination (a queue's or topic's name)");
        }
        expect(
                "destinationType",
                "(jakarta\\.jms\\.|javax\\.jms\\.)?(queue|topic)",
                "jakarta.jms.Queue or jakarta.jms.Topic");
        expect("acknowledgeMode", "(auto|dups[-_]ok)[-_]acknowledge", "Auto-acknowledge or Dups-ok-acknowledge");
        expect("subscriptionDurability", "(non[-_]?)?durable", "Durable or NonDurable");
        for (String flag : new String[] {"useJndi", "shareSubscriptions", "noLocal", "exclusive"}) {
            expect(flag, "true|false", "true or false");
        }
        int longest = Subscription.MAX_NAME_LENGTH;
        expect("clientId", ".{1," + longest + "}", "one line of at most " + longest + " characters");
        selector();
        sessions();
    }

    private void expect(String property, String pattern, String wanted) throws InvalidPropertyException {
        if (!get(property).matches("(?i)|" + pattern)) {
            throw invalid(property, wanted);
        }
    }

    private Selector selector() throws InvalidPropertyException {
        try {
            return Selector.parse(get("messageSelector"));
        } catch (InvalidSelectorException e) {
            throw new InvalidPropertyException("Activation property messageSelector is wrong. " + e.getMessage(), e);
        }
    }

    private int sessions() throws InvalidPropertyException {
        String given = get("maxSessions");
        if (given.isEmpty()) {
            return DEFAULT_SESSIONS;
        }
        int sessions = given.matches("[0-9]{1,9}") ? Integer.parseInt(given) : 0;
        if (sessions < 1 || sessions > MAX_SESSIONS) {
            throw invalid("maxSessions", "a whole number from 1 to " + MAX_SESSIONS);
        }
        return sessions;
    }

    /** Call this on the thread that activates the bean, which alone sees the application's own JNDI names. */
    public ActivationConfig resolve(Client client, Class<?> bean) throws InvalidPropertyException {
        check();
        try {
            Identity identity = identity(client);
            client.checkLogin(identity.user(), identity.password());
            Destination destination = destination(client, bean);
            ConsumerOptions options = ConsumerOptions.of(destination);
            boolean exclusive = is("exclusive", "true") || options.exclusive();
            Sharing sharing = sharing(identity.clientId());
            boolean noLocal = (is("noLocal", "true") || options.noLocal())
                    && identity.clientId() != null
                    && (sharing == Sharing.PLAIN || sharing == Sharing.DURABLE);
            String name =
                    sharing == Sharing.PLAIN ? null : find("subscriptionName").orElseGet(() -> nameOf(bean));
            return new ActivationConfig(
                    new ConsumerSpec(
                            Client.nameOf(destination),
                            options.selectorOr(get("messageSelector")),
                            sharing,
                            name,
                            noLocal),
                    identity.clientId(),
                    exclusive ? 1 : sessions(),
                    exclusive,
                    name != null && find("subscriptionName").isEmpty() && !is("shareSubscriptions", "true"));
        } catch (JMSException e) {
            throw new InvalidPropertyException("The bean cannot be activated. " + e.getMessage(), e);
        }
    }

    private Identity identity(Client client) throws InvalidPropertyException {
        Identity factory = get("connectionFactoryLookup").isEmpty()
                ? new Identity(null, null, null)
                : Names.find(get("connectionFactoryLookup"), PooledConnectionFactory.class)
                        .orElseThrow(() ->
                                invalid("connectionFactoryLookup", "the JNDI name of a Holdfast connection factory"))
                        .identity();
        boolean ownLogin = find("user").or(() -> find("password")).isPresent();
        return new Identity(
                ownLogin ? get("user") : factory.user(),
                ownLogin ? get("password") : factory.password(),
                find("clientId")
                        .or(() -> Optional.ofNullable(factory.clientId()))
                        .orElse(client.clientId()));
    }

    /** Only a shared durable subscription can do without a client id. */
    private Sharing sharing(@Nullable String clientId) {
        boolean shared = is("shareSubscriptions", "true");
        if (is("subscriptionDurability", "durable")) {
            return shared || clientId == null ? Sharing.SHARED_DURABLE : Sharing.DURABLE;
        }
        return shared ? Sharing.SHARED : Sharing.PLAIN;
    }

    /** A default name, stable across servers and starts. WildFly's activation name will not do: all beans have the same. */
    private static String nameOf(Class<?> bean) {
        String name = Stream.of("java:app/AppName", "java:module/ModuleName")
                        .flatMap(part -> Names.find(part, String.class).stream())
                        .map(part -> part + "/")
                        .collect(Collectors.joining())
                + bean.getName();
        return name.length() <= Subscription.MAX_NAME_LENGTH
                ? name
                : Bytes.utf8(name).digest();
    }

    private Destination destination(Client client, Class<?> bean) throws InvalidPropertyException, JMSException {
        boolean topic = get("destinationType").toLowerCase(Locale.ROOT).endsWith("topic");
        Optional<Destination> bound = bound();
        if (bound.isEmpty()) {
            String text = get("destination");
            Destination named = topic || (get("destinationType").isEmpty() && text.startsWith("topic://"))
                    ? DestinationSyntax.topic(text)
                    : client.queue(text);
            warnIfMisnamed(text, Client.nameOf(named), bean);
            return named;
        }
        DestinationName name = Client.nameOf(bound.get());
        if (find("destinationType").isPresent() && name.isTopic() != topic) {
            throw invalid("destinationType", "the type of " + name);
        }
        return bound.get();
    }

    /** Any name makes a destination, so a bean with a JNDI name that is not bound would wait in silence. */
    private void warnIfMisnamed(String text, DestinationName name, Class<?> bean) {
        String doubt = "";
        if (text.matches("(?s)[^:]*/.*") && !is("useJndi", "false")) {
            doubt = "It looks like a JNDI name, but nothing is bound there";
        } else if (text.matches("(?s)jms\\.(queue|topic)\\..*")) {
            doubt = "It has a prefix of Artemis's, which is a part of the name in Holdfast";
        }
        if (!doubt.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    Text.printable(
                            "Message-driven bean %s has the destination '%s'. %s. So the bean listens to %s. If that is meant, write 'literal:%2$s'."
                                    .formatted(bean.getName(), text, doubt, name)));
        }
    }

    /** Artemis takes {@code destination} as a JNDI name and Classic does not. Without {@code useJndi}, both are tried. */
    private Optional<Destination> bound() throws InvalidPropertyException {
        String name = get("destination");
        if (find("destinationLookup").isPresent()) {
            return Optional.of(lookUp("destinationLookup"));
        }
        if (is("useJndi", "false")) {
            return Optional.empty();
        }
        if (is("useJndi", "true") || name.startsWith("java:")) {
            return Optional.of(lookUp("destination"));
        }
        // JNDI would take a name with a colon for a URL, and go there.
        return name.contains(":") ? Optional.empty() : Names.find(name, Destination.class);
    }

    private Destination lookUp(String property) throws InvalidPropertyException {
        return Names.find(get(property), Destination.class)
                .orElseThrow(() -> invalid(
                        property, "the JNDI name of a queue or topic: add an administered object of that name"));
    }

    private InvalidPropertyException invalid(String property, String wanted) {
        return new InvalidPropertyException(
                "Activation property %s is '%s'; it must be %s".formatted(property, get(property), wanted));
    }
}
