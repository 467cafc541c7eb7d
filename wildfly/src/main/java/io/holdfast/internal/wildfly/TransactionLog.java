package io.holdfast.internal.wildfly;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.services.path.PathManager;
import org.jboss.dmr.ModelNode;

/** A stopped server's transaction log. Neither provider may be removed while recovery could still commit a branch of it. */
record TransactionLog(OperationContext context, Profile profile, PathManager paths) {

    boolean isInFiles() throws OperationFailedException {
        return !settings().get("use-jdbc-store").asBoolean(false)
                && !settings().get("use-journal-store").asBoolean(false);
    }

    private ModelNode settings() throws OperationFailedException {
        return context.resolveExpressions(profile.read("transactions"));
    }

    void checkIsEmpty() throws OperationFailedException {
        Path log = Path.of(paths.resolveRelativePathEntry(
                settings().get("object-store-path").asString("tx-object-store"),
                settings().get("object-store-relative-to").asStringOrNull()));
        try (Stream<Path> files = Files.isDirectory(log) ? Files.walk(log) : Stream.empty()) {
            if (files.anyMatch(
                    file -> Files.isRegularFile(file) && file.toString().contains("AtomicAction"))) {
                throw new OperationFailedException(
                        "A transaction is in doubt, so the configuration is unchanged. Run the server until recovery has emptied "
                                + log);
            }
        } catch (IOException e) {
            throw new OperationFailedException("The transaction log cannot be read: " + e, e);
        }
    }
}
