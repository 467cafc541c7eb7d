package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.holdfast.dialect.Dialect;
import io.holdfast.internal.jdbc.JdbcTools;
import io.holdfast.internal.jmx.DestinationMXBean;
import io.holdfast.internal.jmx.NodeMXBean;
import io.holdfast.internal.jmx.StoreMXBean;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.ra.HoldfastResourceAdapter;
import io.holdfast.testkit.Manual;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What docs/compatibility.md lists is all there, and all that is there is listed. */
class CompatibilityTest {
    private static final List<String> SETTINGS =
            Stream.of(Setting.values()).map(Setting::key).toList();

    private static void assertListed(String heading, Stream<String> present) {
        assertThat(present)
                .as("'%s' in docs/compatibility.md: list what is new, and bring back what is gone", heading)
                .containsExactlyInAnyOrderElementsOf(Manual.promised(heading));
    }

    @Test
    void classes() {
        String adapter = HoldfastResourceAdapter.class.getName() + " # ";
        assertListed(
                "Classes",
                new ClassFileImporter()
                                .withImportOption(new ImportOption.DoNotIncludeTests())
                                .importPackages(
                                        "io.holdfast.jms",
                                        "io.holdfast.ra",
                                        "io.holdfast.dialect",
                                        "io.holdfast.locker")
                                .stream()
                                .map(JavaClass::reflect)
                                .filter(type -> Modifier.isPublic(type.getModifiers()))
                                .flatMap(Signatures::of)
                                .filter(item -> !SETTINGS.contains(item.replace(adapter, ""))));
    }

    @Test
    void settings() {
        assertListed("Settings", listOf("plain", SETTINGS.stream()));
        assertThat(Signatures.membersOf(HoldfastResourceAdapter.class)).containsAll(SETTINGS);
    }

    @Test
    void settingsWithNames() {
        assertListed(
                "Settings with names",
                Stream.of(
                                listOf(
                                        "policies.NAME",
                                        Stream.concat(Stream.of("destinations"), SETTINGS.stream())
                                                .filter(key -> isKey("policies.a." + key))),
                                listOf(
                                        "stores.NAME",
                                        Stream.of("destinations", "perDestination")
                                                .filter(key -> isKey("stores.a." + key))),
                                listOf(
                                        "statements",
                                        Stream.of(
                                                        "integer",
                                                        "long",
                                                        "stringId",
                                                        "text",
                                                        "binary",
                                                        "longText",
                                                        "identity")
                                                .map(type -> type + "DataType")
                                                .filter(CompatibilityTest::replacesAType)))
                        .flatMap(items -> items));
    }

    private static Stream<String> listOf(String owner, Stream<String> members) {
        return Stream.concat(Stream.of(owner), members.map(member -> owner + " # " + member));
    }

    private static boolean isKey(String key) {
        return catchThrowable(() -> Settings.key(key)) == null;
    }

    private static boolean replacesAType(String key) {
        return JdbcTools.schema(Settings.of(Map.of("dialect", "derby", "statements." + key, "CHOSEN")))
                .contains("CHOSEN");
    }

    @Test
    void words() {
        assertListed(
                "Words",
                Stream.concat(
                        listOf(
                                "dialect",
                                ServiceLoader.load(Dialect.class).stream()
                                        .map(dialect -> dialect.get().name())),
                        listOf(
                                "errorCode",
                                Stream.of(StoreException.Kind.values()).map(Enum::name))));
    }

    @Test
    void mbeans() {
        assertListed(
                "MBeans",
                Stream.of(NodeMXBean.class, StoreMXBean.class, DestinationMXBean.class)
                        .flatMap(type -> {
                            String name =
                                    "io.holdfast:type=" + type.getSimpleName().replace("MXBean", "");
                            return Stream.concat(
                                    Stream.of(name),
                                    Signatures.membersOf(type)
                                            .map(member -> name + " # "
                                                    + member.replaceAll("^abstract (get|is)(\\w+).*", "$2")
                                                            .replaceAll("^abstract |(?<=\\)).*", "")));
                        }));
    }
}
