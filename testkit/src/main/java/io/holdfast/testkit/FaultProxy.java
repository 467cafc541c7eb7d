package io.holdfast.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy between two loopback ports that fails on demand.
 *
 * <p>A packet is whatever one read from the client returns. On loopback that is one whole request, unless the
 * request is large.
 */
public final class FaultProxy implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(FaultProxy.class.getName());
    private static final int PACKET_BYTES = 64 * 1024;
    private static final long REPLY_WAIT_SECONDS = 30;

    private enum State {
        OPEN,
        STALLED,
        CUT
    }

    private enum Action {
        CUT_BEFORE,
        CUT_AFTER,
        STALL_BEFORE
    }

    private record Trap(Predicate<byte[]> matches, Action action) {}

    private final ServerSocket listener;
    private final InetSocketAddress target;
    private final Set<Link> links = new HashSet<>();
    private State state = State.OPEN;
    private @Nullable Trap trap;
    private final AtomicLong roundTrips = new AtomicLong();
    private volatile Duration roundTripTime = Duration.ZERO;
    private volatile Function<byte[], Duration> delay = packet -> Duration.ZERO;

    private FaultProxy(ServerSocket listener, InetSocketAddress target) {
        this.listener = listener;
        this.target = target;
    }

    /** Listens on a free port and forwards to {@code port}. */
    public static FaultProxy to(int port) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try {
            FaultProxy proxy =
                    new FaultProxy(new ServerSocket(0, 128, loopback), new InetSocketAddress(loopback, port));
            spawn(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on a loopback port", e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Drops every link, and each new one as it arrives, until {@link #restore}. */
    public synchronized void cut() {
        enter(State.CUT);
        List.copyOf(links).forEach(Link::drop);
    }

    /** Keeps links open and accepts new ones, but passes nothing, not even a close, until {@link #restore}. */
    public synchronized void stall() {
        enter(State.STALLED);
    }

    /** Ends a cut or a stall. What a stall held back is passed on. */
    public synchronized void restore() {
        enter(State.OPEN);
    }

    /** From now on, holds each matching packet of a client back for that long. */
    public void delayRequests(Predicate<byte[]> packet, Duration time) {
        delay = one -> packet.test(one) ? time : Duration.ZERO;
    }

    /** From now on, holds each request back for that long, however many packets it has. */
    public void addToRoundTrips(Duration time) {
        roundTripTime = time;
    }

    /** Returns how often a client has spoken first or after an answer. */
    public long roundTrips() {
        return roundTrips.get();
    }

    /** Drops the next link whose client sends a matching packet. The server never sees that packet. */
    public synchronized void cutBeforeRequest(Predicate<byte[]> packet) {
        trap = new Trap(packet, Action.CUT_BEFORE);
    }

    /** Stalls every link when a client sends a matching packet, before the server sees it. */
    public synchronized void stallBeforeRequest(Predicate<byte[]> packet) {
        trap = new Trap(packet, Action.STALL_BEFORE);
    }

    /**
     * Drops the next link whose client sends a matching packet, once the server has begun to answer it. The client
     * never sees that answer.
     */
    public synchronized void cutAfterRequest(Predicate<byte[]> packet) {
        trap = new Trap(packet, Action.CUT_AFTER);
    }

    @Override
    public void close() {
        cut();
        closeQuietly(listener);
    }

    private synchronized void enter(State next) {
        state = next;
        notifyAll();
    }

    private synchronized void awaitFlow() throws InterruptedException {
        while (state == State.STALLED) {
            wait();
        }
    }

    private synchronized @Nullable Trap spring(byte[] packet) {
        Trap armed = trap;
        if (armed == null || !armed.matches().test(packet)) {
            return null;
        }
        trap = null;
        if (armed.action() == Action.STALL_BEFORE) {
            enter(State.STALLED);
        }
        return armed;
    }

    private synchronized void admit(Link link) {
        if (state == State.CUT) {
            link.drop();
        } else {
            links.add(link);
            spawn(() -> link.pump(link::passRequests));
        }
    }

    private synchronized void forget(Link link) {
        links.remove(link);
    }

    private void accept() {
        try {
            while (true) {
                admit(new Link(listener.accept()));
            }
        } catch (IOException e) {
            LOG.log(listener.isClosed() ? Level.TRACE : Level.ERROR, "The proxy stopped accepting", e);
        }
    }

    private static void spawn(Runnable task) {
        Thread thread = new Thread(task, "fault-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(AutoCloseable socket) {
        try {
            socket.close();
        } catch (Exception e) {
            LOG.log(Level.TRACE, "A socket did not close cleanly", e);
        }
    }

    private interface Direction {
        void pass() throws IOException, InterruptedException;
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private final CountDownLatch answered = new CountDownLatch(1);
        private volatile boolean muted;
        private final AtomicBoolean clientsTurn = new AtomicBoolean(true);

        Link(Socket client) {
            this.client = client;
        }

        void pump(Direction direction) {
            try {
                try {
                    direction.pass();
                } catch (IOException e) {
                    LOG.log(Level.TRACE, "A link ended", e);
                }
                awaitFlow();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                drop();
            }
        }

        void passRequests() throws IOException, InterruptedException {
            awaitFlow();
            server.connect(target);
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            spawn(() -> pump(this::passReplies));
            InputStream requests = client.getInputStream();
            byte[] buffer = new byte[PACKET_BYTES];
            for (int length; (length = requests.read(buffer)) >= 0; ) {
                awaitFlow();
                byte[] packet = Arrays.copyOf(buffer, length);
                Trap sprung = spring(packet);
                if (sprung != null && sprung.action() == Action.STALL_BEFORE) {
                    awaitFlow();
                } else if (sprung != null) {
                    if (sprung.action() == Action.CUT_AFTER) {
                        deliverUnanswered(packet);
                    }
                    return;
                }
                if (clientsTurn.getAndSet(false)) {
                    roundTrips.incrementAndGet();
                    TimeUnit.NANOSECONDS.sleep(roundTripTime.toNanos());
                }
                TimeUnit.NANOSECONDS.sleep(delay.apply(packet).toNanos());
                server.getOutputStream().write(packet);
            }
        }

        private void deliverUnanswered(byte[] packet) throws IOException, InterruptedException {
            muted = true;
            server.getOutputStream().write(packet);
            if (!answered.await(REPLY_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOG.log(Level.WARNING, "No answer in {0} s; dropping the link without one", REPLY_WAIT_SECONDS);
            }
        }

        private void passReplies() throws IOException, InterruptedException {
            InputStream replies = server.getInputStream();
            byte[] buffer = new byte[PACKET_BYTES];
            for (int length; (length = replies.read(buffer)) >= 0; ) {
                awaitFlow();
                if (muted) {
                    answered.countDown();
                } else {
                    clientsTurn.set(true);
                    client.getOutputStream().write(buffer, 0, length);
                }
            }
        }

        void drop() {
            answered.countDown();
            closeQuietly(client);
            closeQuietly(server);
            forget(this);
        }
    }
}
