package io.holdfast.joram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.holdfast.jms.TestStores;
import io.holdfast.spec.SharedNode;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.objectweb.jtests.jms.admin.Admin;

/** The JORAM conformance suite for JMS 1.1: every test in its jar. */
@ExtendWith(SharedNode.class)
@Tag(TestStores.ANY)
class JoramTest {
    private static final AtomicInteger PASSED = new AtomicInteger();

    @TestFactory
    List<DynamicTest> conformance() throws Exception {
        ClassLoader loader = new RenamingLoader();
        List<DynamicTest> tests = new ArrayList<>();
        for (String name : testClasses()) {
            for (var test : Collections.list(new TestSuite(loader.loadClass(name)).tests())) {
                tests.add(dynamicTest(test.toString(), () -> run((TestCase) test)));
            }
        }
        return tests;
    }

    private static void run(TestCase test) {
        try {
            assertTimeoutPreemptively(Duration.ofMinutes(1), test::runBare);
        } catch (Throwable e) {
            // Surefire shows a dynamic test only by its number.
            throw new AssertionError(test + ": " + e.getMessage(), e);
        }
        PASSED.incrementAndGet();
    }

    private static List<String> testClasses() throws Exception {
        var location = Admin.class.getProtectionDomain().getCodeSource().getLocation();
        try (JarFile jar = new JarFile(new File(location.toURI()))) {
            return jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.endsWith("Test.class"))
                    .map(name -> name.replace(".class", "").replace('/', '.'))
                    .sorted()
                    .toList();
        }
    }

    @AfterAll
    static void allHaveRunAndPassed() {
        assertThat(PASSED).hasValue(196);
    }
}
