package io.holdfast;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.holdfast.jms.MessageStore;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Imports point down only. It is tested here because the adapter sees every layer below it. */
class ArchitectureTest {
    private static final String[] ADAPTER = {"io.holdfast.ra", "io.holdfast.internal.ra"};
    private static final String[] MESSAGING = {
        "io.holdfast.jms",
        "io.holdfast.internal.(client|context|message|selector|node|broker|multistore|order|admin|transfer|jmx)"
    };
    private static final String[] JDBC = {"io.holdfast.internal.jdbc"};
    private static final String[] JOURNAL = {"io.holdfast.internal.(journal|log)"};
    private static final String[] DIALECTS = {"io.holdfast.dialect", "io.holdfast.internal.dialect"};
    private static final String[] CORE = {
        "io.holdfast.locker", "io.holdfast.internal.(store|lease|write|work|settings|limit|routing|text)"
    };

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/holdfast/testkit/"))
            .withImportOption(location -> !location.contains("/shaded/"))
            .importPackages("io.holdfast");

    @Test
    void importsPointDown() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("adapter")
                .definedBy(ADAPTER)
                .layer("messaging")
                .definedBy(MESSAGING)
                .layer("jdbc")
                .definedBy(JDBC)
                .layer("journal")
                .definedBy(JOURNAL)
                .layer("dialects")
                .definedBy(DIALECTS)
                .layer("core")
                .definedBy(CORE)
                .whereLayer("adapter")
                .mayOnlyAccessLayers("messaging", "core")
                .whereLayer("messaging")
                .mayOnlyAccessLayers("core")
                .whereLayer("jdbc")
                .mayOnlyAccessLayers("dialects", "core")
                .whereLayer("journal")
                .mayOnlyAccessLayers("core")
                .whereLayer("dialects")
                .mayOnlyAccessLayers("core")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void noInternalPackagesFormACycle() {
        slices().matching("io.holdfast.internal.(*)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void theStoresKnowNothingOfJakarta() {
        noClasses()
                .that()
                .resideInAnyPackage(Stream.of(CORE, DIALECTS, JDBC, JOURNAL)
                        .flatMap(Stream::of)
                        .toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jakarta..")
                .check(CLASSES);
    }

    @Test
    void messagingAndTheCoreKnowNothingOfSql() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        Stream.of(CORE, MESSAGING).flatMap(Stream::of).toArray(String[]::new))
                // The one-commit send takes the application's connection, and only hands it down.
                .and()
                .areNotAssignableTo(MessageStore.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..")
                .check(CLASSES);
    }

    @Test
    void theLeaseTheWriterAndTheBrokerAreHandedTheirTimeAndThreads() {
        noClasses()
                .that()
                .resideInAPackage("io.holdfast.internal.(lease|write|broker|routing|multistore)")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Executors.class, UUID.class)
                .check(CLASSES);
    }

    @Test
    void thePublicApiIsInTheNamedPackages() {
        classes()
                .should()
                .resideInAnyPackage(
                        "io.holdfast.jms",
                        "io.holdfast.ra",
                        "io.holdfast.dialect",
                        "io.holdfast.locker",
                        "io.holdfast.internal..")
                .check(CLASSES);
    }
}
