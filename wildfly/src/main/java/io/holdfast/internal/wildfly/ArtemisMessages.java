package io.holdfast.internal.wildfly;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.services.path.PathManager;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.Property;
import org.jspecify.annotations.Nullable;

/**
 * Looks into a stopped Artemis, so that no message is stranded when that broker is removed.
 *
 * @param paths is null in a domain
 */
record ArtemisMessages(
        OperationContext context, Profile profile, @Nullable PathManager paths) {
    private static final String EXPORTER = "org.apache.activemq.artemis.cli.commands.tools.xml.XmlDataExporter";
    private static final String CONFIRM = "-Dholdfast.artemisIsEmpty=true";

    /**
     * Returns the folders in which no journal was found.
     *
     * @param confirmed whether the user vouches for what cannot be seen from here
     */
    List<Path> checkNoneAreLeft(boolean confirmed) throws OperationFailedException {
        List<Path> absent = new ArrayList<>();
        for (Property server : Profile.children(profile.read(Profile.MESSAGING), "server")) {
            String doubt = paths == null
                    ? "may hold messages on each host of the domain, where the installer cannot look"
                    : inspect(server, paths, absent);
            if (!doubt.isEmpty() && !confirmed) {
                throw refusal(server.getName(), doubt, " with " + CONFIRM);
            }
        }
        return absent;
    }

    /** Throws if the broker has messages. Returns what only the user can rule out, or nothing. */
    private String inspect(Property server, PathManager manager, List<Path> absent) throws OperationFailedException {
        ModelNode model = server.getValue();
        if (model.hasDefined("journal-datasource")) {
            return "may hold messages in a database, where the installer cannot look";
        }
        Path journal = folder(model, "journal", manager);
        if (!Files.isDirectory(journal)) {
            absent.add(journal);
            return model.get("path", "journal-directory").toString().contains("${")
                    ? "has its journal where an expression says, and none is in " + journal
                    : "";
        }
        checkIsStopped(journal);
        // The export leaves out what a prepared transaction has sent.
        TransactionLog log = new TransactionLog(context, profile, manager);
        log.checkIsEmpty();
        MessageCounter found = export(model, manager);
        String option = found.hasSubscriptions() || !log.isInFiles() ? " with " + CONFIRM : "";
        if (found.messages() > 0) {
            throw refusal(
                    server.getName(),
                    "still holds %s message%s".formatted(found.messages(), found.messages() == 1 ? "" : "s"),
                    option);
        }
        if (found.hasSubscriptions()) {
            return "has durable subscriptions, which would miss messages unless Holdfast has them too";
        }
        return log.isInFiles()
                ? ""
                : "may be in a transaction in doubt, and the installer cannot read this server's transaction log";
    }

    private Path folder(ModelNode server, String name, PathManager manager) throws OperationFailedException {
        ModelNode given = context.resolveExpressions(server.get("path", name + "-directory"));
        String path = given.get("path").asString("activemq/" + name.replace("-", ""));
        return Path.of(manager.resolveRelativePathEntry(
                path,
                Path.of(path).isAbsolute() ? null : given.get("relative-to").asString("jboss.server.data.dir")));
    }

    private MessageCounter export(ModelNode server, PathManager manager) throws OperationFailedException {
        List<Object> arguments = new ArrayList<>();
        MessageCounter counter = new MessageCounter();
        arguments.add(counter);
        for (String name : List.of("bindings", "journal", "paging", "large-messages")) {
            arguments.add(folder(server, name, manager).toString());
        }
        try {
            Class<?> exporter = Class.forName(EXPORTER);
            exporter.getMethod("process", OutputStream.class, String.class, String.class, String.class, String.class)
                    .invoke(exporter.getConstructor().newInstance(), arguments.toArray());
        } catch (ReflectiveOperationException e) {
            throw new OperationFailedException(
                    "Artemis's journal cannot be read: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
        // The exporter only prints most of its failures.
        if (!counter.isComplete()) {
            throw new OperationFailedException(
                    "Artemis's journal cannot be read to its end, so the configuration is unchanged.");
        }
        return counter;
    }

    /** A running broker holds a lock on one of these files, and would go on taking messages. */
    private static void checkIsStopped(Path journal) throws OperationFailedException {
        try (DirectoryStream<Path> locks = Files.newDirectoryStream(journal, "server*lock*")) {
            for (Path lock : locks) {
                try (FileChannel file = FileChannel.open(lock, StandardOpenOption.WRITE)) {
                    if (file.tryLock() == null) {
                        throw new OperationFailedException(
                                "Artemis is running on %s. Stop the server first.".formatted(journal));
                    }
                }
            }
        } catch (IOException e) {
            throw new OperationFailedException("Artemis's journal cannot be opened: " + e, e);
        }
    }

    private OperationFailedException refusal(String server, String state, String option)
            throws OperationFailedException {
        String role = profile.address(Profile.MESSAGING, "server", server, "security-setting", "#", "role", "migrate")
                .toCLIStyleString();
        boolean domain = paths == null;
        return new OperationFailedException("""
                Artemis %s, so the configuration is unchanged. Move what it holds first, with these commands in the installer's folder. Put a password of \
                your choice into HOLDFAST_SOURCE_PASSWORD, and give storeUrl the database that Holdfast is to use.

                    "$JBOSS_HOME"/bin/add-user.sh -a -u migrate -g migrate -p "$HOLDFAST_SOURCE_PASSWORD"
                    %s
                    "$JBOSS_HOME"/bin/jboss-cli.sh -c --controller=localhost:%s '%s:add(manage=true,send=true,consume=true,create-non-durable-queue=true,delete-non-durable-queue=true)'
                    java -jar holdfast-cli.jar migrate artemis --all --from localhost:%s --source-user migrate --driver "$JBOSS_HOME"/bin/client/jboss-client.jar --set 'storeUrl=%s'

                %sConsume or remove in Artemis any message that the command says has stayed, such as a scheduled one. \
                Then stop the server, remove the user migrate, and run the installer again%s. \
                If you have changed storeUrl, set that store in the adapter before the next start. To keep Artemis beside Holdfast instead, add -Dholdfast.keepArtemis=true.""".formatted(
                        state,
                        domain
                                ? "\"$JBOSS_HOME\"/bin/jboss-cli.sh -c :suspend-servers"
                                : "\"$JBOSS_HOME\"/bin/standalone.sh -c %s --start-mode=suspend &"
                                        .formatted(configurationFile()),
                        port("management-http", 9990),
                        role,
                        port("http", 8080),
                        store(),
                        domain ? "Repeat --from for each server of the profile. " : "",
                        option));
    }

    /** The embedded server of the installer is started with this property. */
    private static String configurationFile() {
        return System.getProperty("server.config", "standalone.xml");
    }

    private int port(String binding, int usual) throws OperationFailedException {
        ModelNode group = profile.read(PathAddress.pathAddress("socket-binding-group", "standard-sockets"));
        return context.resolveExpressions(group.get("socket-binding", binding, "port"))
                        .asInt(usual)
                + context.resolveExpressions(group.get("port-offset")).asInt(0);
    }

    /** A URL that the adapter already has may hold a password, so it is not shown. */
    private String store() {
        return paths == null || profile.read(Installation.adapterIn(profile)).hasDefined("config-properties")
                ? "THE-URL-OF-THE-STORE"
                : "jdbc:derby:" + paths.resolveRelativePathEntry("holdfast/derby", "jboss.server.data.dir")
                        + ";create=true";
    }
}
