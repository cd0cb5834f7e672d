package dev.sandwall.firewall.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.step.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The suites that the manual shows do what it says. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/suites.md", "docs/leak-tests.md"})
  void everySuitePasses(String page) throws IOException {
    for (String suite : blocks(page, "yaml")) {
      assertThat(Fixtures.run(folder, suite))
          .allSatisfy(
              result ->
                  assertThat(result.status()).as(Explanation.of(result)).isEqualTo(Status.PASSED));
    }
  }

  @Test
  void theReadmeShowsARealFailure() throws IOException {
    String suite =
        blocks("README.md", "yaml").getFirst().replace("dport 80 accept", "dport 20-80 accept");
    String explained =
        Explanation.of(Fixtures.run(folder, suite).getFirst()).replace(folder + "/", "");
    assertThat(blocks("README.md", "text").getFirst()).contains(explained.indent(2));
  }

  private static List<String> blocks(String page, String language) throws IOException {
    List<String> blocks =
        Pattern.compile("(?s)```" + language + "\n(.*?)```")
            .matcher(Files.readString(ROOT.resolve(page)))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(blocks).isNotEmpty();
    return blocks;
  }
}
