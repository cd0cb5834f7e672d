package dev.sandwall.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Packet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));

  @Test
  void everyListingIsPartOfTheExampleProject() throws IOException {
    Path project = ROOT.resolve("examples/java");
    var sources = new StringBuilder(Files.readString(project.resolve("pom.xml")));
    try (Stream<Path> files = Files.list(project.resolve("src/test/java/com/example"))) {
      for (Path file : files.toList()) {
        sources.append(Files.readString(file));
      }
    }
    List<String> listings =
        Pattern.compile("(?s)```(?:java|xml)\n(.*?)```")
            .matcher(Files.readString(ROOT.resolve("docs/java-api.md")))
            .results()
            .map(listing -> squeeze(listing.group(1)))
            .toList();

    assertThat(squeeze(sources.toString())).contains(listings);
  }

  @Test
  void theFailureThatItShowsIsReal() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/java-api.md"));
    String shown = page.replaceFirst("(?s).*?```text\n(.*?)```.*", "$1");
    String rules = page.replaceFirst("(?s).*?\"\"\"\n(.*?)\"\"\".*", "$1").stripIndent();
    try (var lab = Lab.start(Topology.simple())) {
      lab.load(Rules.of(rules));
      lab.send(Packet.tcp(80));
      assertThatThrownBy(SandwallAssertions.assertThat(lab.send(Packet.tcp(22)))::isAccepted)
          .hasMessage("\n" + shown);
    }
  }

  private static String squeeze(String code) {
    return code.strip().replaceAll("\\s+", " ");
  }
}
