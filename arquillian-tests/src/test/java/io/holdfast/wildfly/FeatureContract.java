package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.features.Archivist;
import io.holdfast.wildfly.probe.Ending;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;
import org.junit.jupiter.api.Test;

/** Topics, groups, defined resources, logins and the container's rules. None depends on the database. */
abstract class FeatureContract extends ServerSuite {
    @Deployment(name = "features", managed = false, testable = false)
    static Archive<?> featureArchive() {
        return Archives.features();
    }

    @Override
    void deploy() throws Exception {
        super.deploy();
        deployer.deploy("features");
    }

    @Test
    void eachSubscriberGetsWhatItSelectsAndOnlyDurableOnesWhatCameWhileStopped() throws Exception {
        call("publish?topic=news&priority=1&text=trifle");
        assertThat(probe.awaitMessages("Archivist")).containsExactly("trifle");
        assertThat(probe.awaitMessages("Reporter")).containsExactly("trifle");
        call("publish?topic=news&priority=9&text=scoop");
        assertThat(probe.awaitMessages("Headlines")).containsExactly("scoop");
        assertThat(probe.awaitMessages(2, "Archivist", "Reporter")).containsExactly("scoop", "scoop");

        tell("stop-delivery", "Headlines", "Archivist", "Reporter");
        call("publish?topic=news&priority=9&text=meanwhile");
        assertThat(probe.drain("Archivist")).isEmpty();
        assertThat(call("take-over?subscription=reports")).containsExactly("meanwhile");
        assertThat(call("take-over-shared?subscription=features/features/" + Archivist.class.getName()))
                .containsExactly("meanwhile");
        call("publish?topic=news&priority=9&text=kept");
        tell("start-delivery", "Headlines", "Archivist", "Reporter");
        call("publish?topic=news&priority=9&text=later");

        assertThat(probe.awaitMessages(2, "Archivist")).containsExactly("kept", "later");
        assertThat(probe.awaitMessages(2, "Reporter")).containsExactly("kept", "later");
        assertThat(probe.awaitMessages("Headlines")).containsExactly("later");
    }

    @Test
    void beansThatShareASubscriptionGetEachMessageOnceBetweenThem() throws Exception {
        tell("stop-delivery", "NightShift");
        call("publish?topic=duties&text=day");
        assertThat(probe.awaitMessages("DayShift")).containsExactly("day");
        tell("start-delivery", "NightShift");
        call("publish?topic=duties&text=a&text=b&text=c");
        assertThat(probe.awaitMessages(3, "DayShift", "NightShift")).containsExactlyInAnyOrder("a", "b", "c");

        tell("stop-delivery", "DayShift");
        call("publish?topic=duties&text=night");

        assertThat(probe.awaitMessages("NightShift")).containsExactly("night");
        assertThat(probe.drain("DayShift")).isEmpty();
    }

    @Test
    void groupsStayInOrderOnManySessionsAcrossRollbacks() throws Exception {
        call("send-groups?group=port&group=starboard&group=aft&count=11");

        for (String group : List.of("port", "starboard", "aft")) {
            assertThat(String.join(" ", probe.awaitMessages(13, group)))
                    .as(group)
                    .isEqualTo("1 2 3 4 5 5 6 7 8 9 10 10 11");
        }
    }

    @Test
    void replyComesOverATemporaryQueueFromABeanThatReadsOnlyTrustedClasses() throws Exception {
        assertThat(call("request?trusted=true")).containsExactly("parcel of rope");
        assertThat(call("request?trusted=false"))
                .singleElement()
                .asString()
                .contains(Ending.class.getName(), "trustedPackages");
    }

    @Test
    void definedFactoriesUseTheInstalledNodeWithTheirOwnClientIdAndTransactions() throws Exception {
        assertThat(call("use-defined?queue=defined")).containsExactly("newsroom", "null");

        assertThat(probe.drain("defined")).containsExactly("outside commit", "inside commit", "outside rollback");
        assertThat(probe.nodes("Role")).containsExactly("MASTER");
    }

    @Test
    void definedFactoryLendsNoMoreThanItsMaxPoolSize() throws Exception {
        assertThat(call("exhaust-pool")).containsExactly("the fourth waited");
    }

    @Test
    void loginsAreCheckedAndNoPasswordIsLogged() throws Exception {
        assertThat(call("log-in"))
                .containsExactly(
                        "right: done",
                        "wrong: JMSSecurityException",
                        "wrong context: JMSSecurityRuntimeException",
                        "wrong definition: JMSSecurityException",
                        "overruled definition: done");
        assertThat(server.log()).noneMatch(line -> line.contains("looking-glass") || line.contains("forgotten"));
    }

    @Test
    void whatAContainerForbidsIsRefused() throws Exception {
        assertThat(call("try-forbidden")).hasSize(6).allMatch(outcome -> outcome.endsWith(": IllegalStateException"));
        assertThat(probe.drain("forbidden")).isEmpty();
    }

    @Test
    void everyActivationPropertyReachesTheAdapter() throws Exception {
        assertThat(server.log())
                .anyMatch(line -> line.matches(".*WFLYEJB0042.*'Reporter'.*"))
                .noneMatch(line -> line.contains("WFLYEJB0006"));
    }

    List<String> call(String request) throws Exception {
        return new Probe(installation.url("/features/")).call(request);
    }

    private void tell(String operation, String... beans) throws IOException {
        for (String bean : beans) {
            server.management()
                    .execute(
                            "/deployment=features.war/subsystem=ejb3/message-driven-bean=" + bean, operation, Map.of());
        }
    }
}
