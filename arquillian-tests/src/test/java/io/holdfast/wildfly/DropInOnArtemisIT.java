package io.holdfast.wildfly;

import io.holdfast.testkit.FullSuite;

/** The control. */
@FullSuite
class DropInOnArtemisIT extends DropInContract {
    @Override
    Standalone newServer() throws Exception {
        Standalone fresh = new Standalone("drop-in-artemis", "standalone-full.xml");
        // A defined factory connects over HTTP there, and so would need a login.
        fresh.configure(
                "/subsystem=messaging-activemq/server=default:write-attribute(name=security-enabled, value=false)");
        return fresh;
    }
}
