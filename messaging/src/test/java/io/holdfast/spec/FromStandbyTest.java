package io.holdfast.spec;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.TestStores;
import io.holdfast.testkit.FullSuite;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The specification's rules hold on a standby too. A master is there first, so the shared node stands by. */
@FullSuite
@Tag(TestStores.SQL)
class FromStandbyTest {
    @AutoClose
    private static HoldfastConnectionFactory master;

    @BeforeAll
    static void startMaster() {
        master = SharedNode.newFactory("nodeName", "master");
        master.createContext().close();
    }

    @Nested
    class AsynchronousSends extends AsynchronousSendTest {}

    @Nested
    class Browsers extends BrowserTest {}

    @Nested
    class Closing extends ClosingTest {}

    @Nested
    class Connections extends ConnectionTest {}

    @Nested
    class Domains extends DomainTest {}

    @Nested
    class Listeners extends ListenerTest {}

    @Nested
    class Receiving extends ReceivingTest {}

    @Nested
    class Sending extends SendingTest {}

    @Nested
    class Subscriptions extends SubscriptionTest {}

    @Nested
    class TemporaryDestinations extends TemporaryDestinationTest {}
}
