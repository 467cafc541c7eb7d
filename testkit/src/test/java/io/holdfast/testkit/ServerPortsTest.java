package io.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServerPortsTest {
    @Test
    void givesNoPortTwiceAndNoneThatLinuxGivesToClients() {
        assertThat(Stream.generate(ServerPorts::claim).limit(200))
                .doesNotHaveDuplicates()
                .allMatch(port -> port > 60_999);
    }

    @Test
    void serverCanBindAPortThatCannotBeClaimedAgain() throws IOException {
        int port = ServerPorts.claim();

        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        assertThatThrownBy(() -> new DatagramSocket(port, InetAddress.getLoopbackAddress()).close())
                .isInstanceOf(BindException.class);
    }
}
