package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.migrate.ArtemisCluster;
import io.holdfast.internal.migrate.ArtemisSource;
import io.holdfast.internal.migrate.ClassicSource;
import io.holdfast.internal.migrate.Migration;
import io.holdfast.internal.migrate.Source;
import io.holdfast.internal.settings.SecretFile;
import io.holdfast.internal.settings.Setting;
import jakarta.jms.JMSException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Drains an ActiveMQ broker into the store. */
@Command(
        name = "migrate",
        description = {
            "Moves the messages of a running ActiveMQ Classic or Artemis into the store. Give the broker's client with --driver.",
            "If it is cut short, run it again: nothing is lost or repeated."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class MigrateCommand implements Callable<Integer> {
    private static final String PASSWORD = "HOLDFAST_SOURCE_PASSWORD";

    private enum Product {
        CLASSIC,
        ARTEMIS
    }

    @Mixin
    private final Invocation call = new Invocation();

    @Parameters(paramLabel = "BROKER", description = "classic or artemis.")
    private Product product;

    @Option(
            names = "--from",
            required = true,
            paramLabel = "URL",
            description =
                    "The broker, such as tcp://localhost:61616, or HOST:PORT for the HTTP port of WildFly. Repeat it for each node of a cluster.")
    private List<String> urls;

    @Option(names = "--source-user", paramLabel = "NAME", description = "The login at the broker.")
    private String user = "";

    @Option(
            names = "--source-password-file",
            paramLabel = "FILE",
            description = "Holds its password, which can also be in the variable " + PASSWORD + ".")
    private @Nullable Path passwordFile;

    @Option(
            names = "--jmx",
            paramLabel = "URL",
            description = "Classic's JMX service URL, which --all and --subscription need.")
    private String jmxUrl = "";

    @Option(names = "--all", description = "Every durable queue and subscription.")
    private boolean all;

    @Option(names = "--queue", paramLabel = "NAME", description = "A queue. It can be repeated.")
    private List<String> queues = new ArrayList<>();

    @Option(
            names = "--subscription",
            paramLabel = "[CLIENT_ID:]NAME",
            description = "A durable subscription. It can be repeated.")
    private List<String> subscriptions = new ArrayList<>();

    @Option(
            names = "--shared",
            paramLabel = "CLIENT_ID:NAME",
            description = "Says that this subscription of Artemis is shared, though it has a client id.")
    private Set<String> shared = new HashSet<>();

    @Option(
            names = "--no-local",
            paramLabel = "CLIENT_ID:NAME",
            description =
                    "A subscription of Classic that has noLocal, or none. It is needed only where Classic has forgotten that.")
    private Set<String> noLocal = new HashSet<>();

    @Option(
            names = "--keep-prefixes",
            description =
                    "Keeps jms.queue. and jms.topic. in Artemis's names, for an application that spells them out.")
    private boolean keepPrefixes;

    @Option(
            names = "--idle-millis",
            paramLabel = "N",
            description = "A destination is done once it has yielded nothing for this long. The default is 2000.")
    private int idleMillis = 2000;

    @Override
    public Integer call() throws JMSException {
        try (Administration admin = call.administration()) {
            return migrate(admin, call.out());
        }
    }

    private int migrate(Administration admin, Output out) throws JMSException {
        call.checkIsPositive("--idle-millis", idleMillis);
        if (product == Product.CLASSIC && urls.size() > 1) {
            throw Refusal.wrong(
                    "For Classic, give one --from, with that broker's --jmx, and run the command for each broker.");
        }
        if (all != (queues.isEmpty() && subscriptions.isEmpty())) {
            throw Refusal.wrong("Give either --all, or any of --queue and --subscription.");
        }
        String password = passwordFile == null
                ? call.terminal().environment().getOrDefault(PASSWORD, "")
                : SecretFile.read(passwordFile);
        List<Source> sources = new ArrayList<>();
        for (String url : urls) {
            sources.add(
                    product == Product.CLASSIC
                            ? new ClassicSource(new Source.Access(url, user, password), jmxUrl, noLocal)
                            : new ArtemisSource(
                                    new Source.Access(ArtemisSource.urlOf(url), user, password), shared, keepPrefixes));
        }
        int maxBodyBytes = (int) call.settings().ofNode().bytes(Setting.MAX_MESSAGE_BYTES);
        List<StoreAdmin> stores = new ArrayList<>();
        admin.each(stores::add);
        AtomicLong left = new AtomicLong();
        List<String> gaps;
        try (Output.Listing<Migration.Drained> listing = out.listing(drained -> show(drained, out))) {
            Consumer<Migration.Drained> results = drained -> {
                left.addAndGet(drained.left());
                listing.add(drained);
            };
            for (Source source : sources) {
                new Migration(source, stores, admin::homeOf, Duration.ofMillis(idleMillis), maxBodyBytes)
                        .run(new Migration.Wanted(all, queues, subscriptions), out.progress(), results);
            }
            gaps = ArtemisCluster.gapsIn(sources);
        } catch (JMSException e) {
            throw withRootCause(e);
        }
        gaps.forEach(out::warn);
        return left.get() == 0 && gaps.isEmpty() ? ExitCode.DONE : ExitCode.PARTLY_DONE;
    }

    private static void show(Migration.Drained drained, Output out) {
        out.line("Moved " + Formats.messages(drained.messages()) + " of " + drained.destination() + "."
                + (drained.left() == 0 ? "" : " The source still counts " + drained.left() + "."));
        for (Migration.Stayed stayed : drained.stayed()) {
            out.line("  Message " + stayed.id() + " stays. " + stayed.reason());
        }
        if (drained.stopped()) {
            out.line("  The command has stopped at "
                    + Formats.messages(drained.stayed().size())
                    + " that cannot move. Remove the cause, or consume what is named at the source, and run it again.");
        } else if (drained.left() > drained.stayed().size()) {
            out.line("  " + (drained.left() - drained.stayed().size())
                    + " were not offered, and may be scheduled or new.");
        }
    }

    /** A broker's client may say only that its connection has failed, and keep the reason in a cause. */
    private static JMSException withRootCause(JMSException failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root.getMessage() == null || String.valueOf(failure.getMessage()).contains(root.getMessage())) {
            return failure;
        }
        JMSException named = new JMSException(failure.getMessage() + ": " + root.getMessage(), failure.getErrorCode());
        named.initCause(failure);
        return named;
    }
}
