package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExamplesTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("sandwall.root"), "examples");

  @Test
  void everyExamplePasses() {
    Invocation run = Invocation.of("test", EXAMPLES);

    assertThat(run.code()).as("%s", run).isEqualTo(ExitCode.OK);
  }

  @ParameterizedTest(name = "{0}: {4}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          workstation     | nftables.conf   | nd-neighbor-solicit, | ''             | the office can log in
          nat-router      | nftables.conf   | ct status dnat       | oifname "lan"  | private addresses
          docker-host     | rules.v4        | -A DOCKER-USER !     | -A INPUT !     | keeps the database
          vpn-kill-switch | kill-switch.nft | oifname {            | ct state established accept; oifname { | before the switch
          """)
  void eachCatchesATypicalMistake(
      String example, String rules, String right, String wrong, String test, @TempDir Path copy)
      throws IOException {
    Path original = EXAMPLES.resolve(example);
    Files.copy(original.resolve("suite.yaml"), copy.resolve("suite.yaml"));
    Files.writeString(
        copy.resolve(rules), Files.readString(original.resolve(rules)).replace(right, wrong));

    Invocation run = Invocation.of("test", copy);

    assertThat(run.code()).as("%s", run).isEqualTo(ExitCode.FAILED);
    assertThat(run.out()).contains(test).contains(" 1 failed");
  }
}
