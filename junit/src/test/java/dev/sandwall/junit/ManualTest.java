package dev.sandwall.junit;

import static org.assertj.core.api.Assertions.assertThat;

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

  private static String squeeze(String code) {
    return code.strip().replaceAll("\\s+", " ");
  }
}
