package io.holdfast;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.node.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** Imports point down only. The test is here because the adapter sees every layer below it. */
class ArchitectureTest {
    private static final String CORE = "store|model|lease|write|work|settings|limit|routing|text";
    private static final String STORES = CORE + "|dialect|jdbc|journal|log";
    private static final String ENGINE =
            "runtime|xa|multistore|node|master|dispatch|topics|memory|request|selector|message";

    /** From the top down. A package may use those of the later lines, and no other of its own line. */
    private static final List<String> LAYERS = List.of(
            "ra",
            "jmx|transfer|client",
            "admin|context",
            "runtime",
            "xa|multistore",
            "node",
            "master",
            "dispatch|topics",
            "memory|request|selector",
            "message",
            "write|routing|limit",
            "lease",
            "store|work",
            "model|settings",
            "text");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/holdfast/testkit/"))
            .withImportOption(location -> !location.contains("/shaded/"))
            // The extension is built apart, with none of these classes in its reach.
            .withImportOption(location -> !location.contains("/internal/wildfly/"))
            .importPackages("io.holdfast");

    private static String internal(String packages) {
        return "io.holdfast.internal.(" + packages + ")";
    }

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAPackage(internal(from))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(CLASSES);
    }

    @Test
    void importsPointDown() {
        List<String> above = new ArrayList<>();
        for (String layer : LAYERS) {
            List<String> packages = List.of(layer.split("\\|"));
            above.addAll(packages);
            for (String own : packages) {
                forbid(
                        own,
                        above.stream()
                                .filter(other -> !other.equals(own))
                                .map(ArchitectureTest::internal)
                                .toArray(String[]::new));
            }
        }
    }

    @Test
    void everyPackageHasItsPlace() {
        classes()
                .should()
                .resideInAnyPackage(
                        "io.holdfast.(jms|ra|dialect|locker)", internal(String.join("|", LAYERS)), internal(STORES))
                .check(CLASSES);
    }

    @Test
    void noInternalPackagesFormACycle() {
        slices().matching("io.holdfast.internal.(*)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void dispatchAndTopicsKnowNoStore() {
        forbid("dispatch|topics", internal("store|write|lease"));
    }

    @Test
    void onlyTheServiceLoaderLeadsToAStoreOrToTheMBeans() {
        forbid(String.join("|", LAYERS), internal("dialect|jdbc|journal|log"), "io.holdfast.dialect");
        forbid("ra|client|context", internal("admin|jmx|transfer"));
    }

    @Test
    void theStoresKnowNothingOfJakartaOrOfEachOther() {
        forbid(STORES, "jakarta..", internal(ENGINE));
        forbid("jdbc|dialect", internal("journal|log"));
        forbid("journal|log", internal("jdbc|dialect"));
    }

    @Test
    void theEngineKnowsNothingOfSqlOrOfThePublicApi() {
        forbid(ENGINE + "|" + CORE + "|admin|jmx|transfer", "java.sql..", "javax.sql..", "io.holdfast.(jms|ra)");
    }

    @Test
    void theLogicIsHandedItsTimeAndThreads() {
        noClasses()
                .that()
                .resideInAPackage(internal("lease|write|routing|dispatch|topics|memory|master|node|multistore"))
                // These two block the application's own threads.
                .and()
                .doNotBelongToAnyOf(Waits.class, StoreAccess.class)
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Executors.class, UUID.class, Random.class, ThreadLocalRandom.class)
                .check(CLASSES);
    }
}
