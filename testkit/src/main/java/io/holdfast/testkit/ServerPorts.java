package io.holdfast.testkit;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports that stay free while their server is not yet started, or is down. */
public final class ServerPorts {
    /** Linux gives ports 32768 to 60999 to client sockets, and the WildFly tests use ports below 32768. */
    private static final int FIRST = 61_000;

    private static final int END = 65_536;
    private static final int TRIES = 1_000;

    /** A bound UDP port tells other test JVMs that its number is taken, and leaves the TCP port to the server. */
    private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

    private ServerPorts() {}

    /** Returns a port that no other caller on this machine is given until this JVM ends. */
    public static synchronized int claim() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        IOException taken = null;
        for (int i = 0; i < TRIES; i++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            try {
                CLAIMS.add(new DatagramSocket(port, loopback));
                new ServerSocket(port, 1, loopback).close();
                return port;
            } catch (IOException e) {
                taken = e;
            }
        }
        throw new IllegalStateException("No free loopback port from %s up".formatted(FIRST), taken);
    }
}
