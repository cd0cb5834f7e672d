package dev.sandwall.cli;

import static dev.sandwall.cli.Launcher.UNPRIVILEGED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real ./sandwall, as a process. */
class LauncherTest {
  private static final Path VERDICTS =
      Launcher.ROOT.resolve("firewall/src/test/resources/suites/verdicts.yaml");

  @TempDir Path folder;

  @BeforeAll
  static void build() throws IOException {
    assertThat(Launcher.run(List.of(), "--version").out()).matches("sandwall \\d+\\.\\d+\\.\\d+\n");
  }

  @Test
  void itAddsNothingToTheCommandsOutput() throws IOException {
    var odd = List.of("env", "JAVA_HOME=/nonexistent", "LC_ALL=C");
    Invocation result = Launcher.run(odd, "test", "--format", "json", VERDICTS);
    assertThat(result.code()).isZero();
    assertThat(result.out()).startsWith("{\"schema\":1,").endsWith("}\n").hasLineCount(1);
    assertThat(result.err()).isEmpty();
  }

  @Test
  void aSuiteMayComeFromStandardInputWhichMayAlsoBeClosed() throws IOException {
    var piped = List.of("sh", "-c", "cat \"$0\" | \"$@\"", VERDICTS.toString());
    assertThat(Launcher.run(piped, "test", "/dev/stdin").out()).startsWith("12 passed");
    var closed = List.of("sh", "-c", "\"$@\" <&-", "-");
    assertThat(Launcher.run(closed, "test", VERDICTS).out()).startsWith("12 passed");
  }

  @Test
  void theVerdictsHoldWithoutRoot() throws IOException {
    Invocation result = Launcher.run(UNPRIVILEGED, "test", VERDICTS);
    assertThat(result.out()).startsWith("12 passed, 0 failed, 0 errors");
    assertThat(result.code()).isZero();
  }

  @Test
  void largeRulesetsLoadWithoutRootAndKeepTheirLines() throws IOException {
    var dump = new StringBuilder("*filter\n");
    for (int line = 2; line <= 3000; line++) {
      dump.append("-A INPUT -s 10.0.0.1 -p tcp --dport ").append(line).append(" -j DROP\n");
    }
    Path rules = Files.writeString(folder.resolve("big.rules"), dump + "COMMIT\n");
    Path suite =
        suite("{rules_file: big.rules, packets: [{dst_port: [2, 2999], expected_verdict: DROP}]}");
    assertThat(Launcher.run(UNPRIVILEGED, "test", "-v", suite).out())
        .contains("big.rules:2: ", "big.rules:2999: ", "1 passed");

    Files.writeString(rules, dump + "COMMIT\n*nat\n-A INPUT -j NOWHERE\nCOMMIT\n");
    assertThat(Launcher.run(UNPRIVILEGED, "test", suite).out())
        .contains("big.rules:3003: ", "NOWHERE");
  }

  @Test
  void anUnmappedUserCannotBeMeasured() throws IOException {
    Path suite =
        suite(
            """
            {rules: table t, packets: [{from: firewall, user: 107}]},
            {rules: {format: iptables, text: "*filter\\n-A OUTPUT -m owner --uid-owner 107\\nCOMMIT"}, packets: [{}]}""");
    Invocation result = Launcher.run(UNPRIVILEGED, "test", suite);
    assertThat(result.code()).isEqualTo(3);
    assertThat(result.out())
        .contains("cannot act as user 107", "refuses an owner match", "/etc/subuid");
  }

  private Path suite(String tests) throws IOException {
    return Files.writeString(folder.resolve("suite.yaml"), "tests: [" + tests + "]");
  }
}
