package io.holdfast.wildfly;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** A server's loopback ports: WildFly's usual ones, all moved by one offset. */
record Ports(int offset) {
    static final String HOST = "127.0.0.1";

    private static final int HTTP = 8080;
    private static final int HTTPS = 8443;
    private static final int MANAGEMENT = 9990;
    private static final int IIOP = 3528;

    /** Keeps every port below 32768, where Linux starts to hand them out to clients. */
    private static final int MAX_OFFSET = 22_000;

    /** 8080 if that is free, else 8180, and so on. */
    static Ports lowestFree() {
        return lowestFreeFrom(0);
    }

    /** Random, so that builds that share a machine do not race for the same ports. */
    static Ports anyFree() {
        return firstFree(ThreadLocalRandom.current().ints(100, 2_000, MAX_OFFSET));
    }

    /** For a second server, whether or not the first has bound these yet. */
    Ports nextFree() {
        return lowestFreeFrom(offset + 100);
    }

    int http() {
        return HTTP + offset;
    }

    int management() {
        return MANAGEMENT + offset;
    }

    private static Ports lowestFreeFrom(int first) {
        return firstFree(IntStream.iterate(first, offset -> offset < first + MAX_OFFSET, offset -> offset + 100));
    }

    private static Ports firstFree(IntStream offsets) {
        return offsets.filter(
                        offset -> IntStream.of(HTTP, HTTPS, MANAGEMENT, IIOP).allMatch(port -> isFree(port + offset)))
                .mapToObj(Ports::new)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No free ports for WildFly on " + HOST));
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
