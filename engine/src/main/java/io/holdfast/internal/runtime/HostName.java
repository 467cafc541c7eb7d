package io.holdfast.internal.runtime;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** This machine's name. */
public final class HostName {
    private static final int MAX_LENGTH = 64;

    private HostName() {}

    public static String get() {
        String name = fromKernel().orElseGet(HostName::fromResolver);
        return name.substring(0, Math.min(name.length(), MAX_LENGTH));
    }

    /** The kernel is asked first, since a resolver can take many seconds. */
    private static Optional<String> fromKernel() {
        try {
            return Optional.of(Files.readString(Path.of("/proc/sys/kernel/hostname"))
                            .strip())
                    .filter(name -> !name.isEmpty());
        } catch (IOException notLinux) {
            return Optional.ofNullable(System.getenv("COMPUTERNAME"));
        }
    }

    private static String fromResolver() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }
}
