package dev.sandwall.firewall.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.SandwallException;
import java.nio.file.Path;

/** For "make fuzz": any text is a suite, or is refused with its place. */
public final class SuiteFuzz {
  private SuiteFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    // It would name this machine's files.
    if (text.contains("rules_file")) {
      return;
    }
    try {
      Value root = Documents.parse("suite.yaml", text);
      assertThat(new SuiteFile(SuiteReader.DEFAULT, root, Path.of("")).tests()).isNotEmpty();
    } catch (SandwallException refusal) {
      assertThat(refusal.problem().location()).isNotNull();
    }
  }
}
