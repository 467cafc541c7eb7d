package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.wildfly.dropin.Factories;
import io.holdfast.wildfly.dropin.OnUnboundName;
import io.holdfast.wildfly.dropin.Recorder;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holdfast in the built-in broker's place. */
@FullSuite
class DropInIT extends DropInContract {
    @Override
    Standalone newServer() throws Exception {
        Standalone fresh = new Standalone("drop-in", "standalone-full.xml");
        fresh.run(Build.installer());
        // It also defines the same factories as another application, which Artemis does not allow.
        fresh.deployAtBoot(Archives.only("unbound.war", Factories.class, Recorder.class, OnUnboundName.class));
        return fresh;
    }

    @ParameterizedTest
    @CsvSource({
        "one, sendBundled, io.holdfast.wildfly.dropin.Bundled",
        "two, sendBundled, io.holdfast.wildfly.dropin.Bundled",
        "one, sendServers, jakarta.transaction.NotSupportedException"
    })
    void anObjectOfALibraryOrOfTheServerIsRefused(String application, String what, String type) throws Exception {
        int before = server.output().length();

        server.check(application, what, "java:app/jms/inbox", "text");

        Deadlines.until(
                () -> assertThat(server.output().substring(before)).contains("class " + type + " is not trusted"));
    }

    @Test
    void aBeanWithAnUnboundJndiNameIsNamedAndNothingElseWarns() throws Exception {
        assertThat(server.output()
                        .lines()
                        .filter(line ->
                                line.matches(".* (WARN|ERROR) .*(?i:holdfast).*") && !line.contains("KeyStore")))
                .anyMatch(line -> line.matches(".*OnUnboundName.*'queue/nowhere'.*nothing is bound.*"))
                .allMatch(line -> line.matches(".*(OnUnboundName|If a node freezes).*"));
    }

    @Test
    void whatADeploymentDefinesIsInItsModelAndTheMetrics() throws Exception {
        server.check("one", "send", "java:/queue/inside", "waiting");
        try {
            Deadlines.until(() -> assertThat(server.fromManagement("/metrics").body())
                    .containsPattern("wildfly_holdfast_message_count\\{.*queue=\"inside\".*} 1.0"));
        } finally {
            server.management.execute(
                    "/deployment=one.war/subsystem=holdfast/queue=inside", "remove-messages", Map.of());
        }
        assertThat(server.check("one", "drain", "java:/queue/inside", "")).isEqualTo("[]");
    }
}
