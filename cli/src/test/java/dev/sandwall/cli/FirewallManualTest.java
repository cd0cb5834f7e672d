package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.suite.Documents;
import dev.sandwall.firewall.suite.SuiteReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that the manual's pages on firewall tests show do what they say. */
class FirewallManualTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/suites.md", "docs/leak-tests.md"})
  void everySuitePasses(String page) throws IOException {
    for (String suite : ManualPage.of(page).listings("yaml")) {
      Invocation run =
          Invocation.of("test", Files.writeString(folder.resolve("suite.yaml"), suite));
      assertThat(run.code()).as("%s", run).isZero();
    }
  }

  @Test
  void theReadmeShowsARealFailure() throws IOException {
    ManualPage readme = ManualPage.of("README.md");
    Files.writeString(
        folder.resolve("suite.yaml"),
        readme.listings("yaml").getFirst().replace("dport 80 accept", "dport 20-80 accept"));
    new ManualPage(
            "```console\n$ sandwall test suite.yaml\n" + readme.listings("text").getFirst() + "```")
        .replay(folder, "");
  }

  @Test
  void theFirstTest() throws IOException {
    ManualPage page = ManualPage.of("docs/first-test.md");
    Files.writeString(folder.resolve("edge.nft"), page.listings("nft").getFirst());
    Files.writeString(folder.resolve("suite.yaml"), page.listings("yaml").getFirst());
    page.replay(folder, "");
  }

  @Test
  void nseRunnerAndTheSchema() throws IOException {
    Files.copy(Launcher.ROOT.resolve("examples/quickstart.yaml"), folder.resolve("suite.yaml"));
    for (String page : List.of("docs/nse.md", "docs/install.md")) {
      assertThat(
              ManualPage.shell(folder, String.join("", ManualPage.of(page).listings("sh"))).code())
          .isZero();
    }
    assertThat(folder.resolve("reports/report.json")).content().contains("\"exit_code\": 0");
    assertThat(folder.resolve("suite.schema.json")).hasContent(SuiteReader.schema());
  }

  /** Only the step that tests can run here: each service fills in its own variables. */
  @Test
  void eachCiRecipeIsYamlAndItsShardsRunEveryTestOnce() throws IOException {
    Path suites = Files.createDirectory(folder.resolve("firewall"));
    Files.writeString(
        suites.resolve("suite.yaml"),
        "rules: table t\ntests: [{name: a, packets: [{}]}, {name: b, packets: [{}]}]");
    for (String recipe : ManualPage.of("docs/ci.md").listings("yaml")) {
      assertThat(Documents.read(Files.writeString(folder.resolve("recipe"), recipe)).isMapping())
          .isTrue();
      String command =
          recipe
              .replaceFirst("(?s).*(sandwall test [^\n]*).*", "$1")
              .replace("${{ matrix.shard }}", "$CI_NODE_INDEX")
              .replace("${{ strategy.job-total }}", "$CI_NODE_TOTAL");
      String both =
          "CI_NODE_TOTAL=2; for CI_NODE_INDEX in 1 2; do "
              + command
              + "; grep -o 'testcase name=...' reports/junit.xml; done";
      assertThat(
              ManualPage.shell(folder, both)
                  .out()
                  .lines()
                  .filter(line -> line.startsWith("testcase")))
          .containsExactly("testcase name=\"a\"", "testcase name=\"b\"");
    }
  }

  @Test
  void everyLinkLeadsToItsFileAndHeading() throws IOException {
    List<Path> pages;
    try (Stream<Path> docs = Files.list(Launcher.ROOT.resolve("docs"))) {
      pages =
          Stream.concat(
                  Stream.of(Launcher.ROOT.resolve("README.md")),
                  docs.filter(file -> file.toString().endsWith(".md")))
              .toList();
    }
    for (Path page : pages) {
      for (var link :
          Pattern.compile("\\]\\(([\\w./-]*)(?:#([\\w-]+))?\\)")
              .matcher(Files.readString(page))
              .results()
              .toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("%s in %s", link.group(), page).exists();
        if (link.group(2) != null) {
          assertThat(
                  Files.readAllLines(target).stream()
                      .filter(line -> line.startsWith("#"))
                      .map(FirewallManualTest::anchor))
              .as("%s in %s", link.group(), page)
              .contains(link.group(2));
        }
      }
    }
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-');
  }
}
