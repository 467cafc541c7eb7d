package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.holdfast.internal.jmx.DestinationMXBean;
import io.holdfast.internal.jmx.NodeMXBean;
import io.holdfast.internal.jmx.StoreMXBean;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.ra.HoldfastResourceAdapter;
import io.holdfast.testkit.Manual;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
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
        assertListed(
                "Settings", Stream.concat(Stream.of("plain"), SETTINGS.stream().map(key -> "plain # " + key)));
        assertThat(Signatures.membersOf(HoldfastResourceAdapter.class)).containsAll(SETTINGS);
    }

    @Test
    void settingsWithNames() {
        assertThat(Manual.promised("Settings with names"))
                .filteredOn(item -> item.contains(" # "))
                .map(item -> item.replace(" # ", ".").replace("NAME", "a"))
                .isNotEmpty()
                .allSatisfy(key -> assertThat(Settings.key(key)).isEqualTo(key));
    }

    @Test
    void namesInWildFly() throws IOException {
        assertListed(
                "Names in WildFly",
                Pattern.compile(
                                "\\b(jndi-name|archive|resource-adapter|connection-definitions|admin-objects)=[\\w.:]+(?:(?<=:)[\\w/]+)?")
                        .matcher(Files.readString(Path.of("src/main/installer/install.cli"))
                                .replaceAll(":(add|read-resource)", ""))
                        .results()
                        .map(name -> name.group())
                        .distinct());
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
