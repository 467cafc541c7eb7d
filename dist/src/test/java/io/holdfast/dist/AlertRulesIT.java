package io.holdfast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import io.holdfast.testkit.Promtool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The archive's rules for Prometheus. */
class AlertRulesIT {
    private static final Path RULES = Path.of("src/main/prometheus/holdfast-alerts.yml");

    @Test
    void eachLinksToItsPlaceInTheRunbookAndUsesDocumentedMetrics() throws IOException {
        String rules = Files.readString(RULES);
        List<String> anchors = Pattern.compile("runbook_url: docs/operations/runbook.md#(\\S+)")
                .matcher(rules)
                .results()
                .map(link -> link.group(1))
                .toList();

        assertThat(anchors)
                .hasSize(rules.split("- alert:", -1).length - 1)
                .isSubsetOf(ManualIT.anchorsOf(Path.of("docs/operations/runbook.md")));
        assertThat(Manual.text("docs/operations/monitoring.md"))
                .contains(Pattern.compile("holdfast_(\\w+)")
                        .matcher(rules)
                        .results()
                        .map(name -> "`" + name.group(1) + "`")
                        .toList());
    }

    @Test
    @FullSuite
    void promtoolAcceptsThemAndEachFiresOnlyInItsCase() throws IOException, InterruptedException {
        Promtool promtool = Promtool.findOrSkip();

        assertThat(promtool.run(RULES, "check", "rules", RULES.toString())).contains("6 rules found");
        assertThat(promtool.run(RULES, "test", "rules", "src/test/prometheus/alerts-test.yml"))
                .contains("SUCCESS");
    }
}
