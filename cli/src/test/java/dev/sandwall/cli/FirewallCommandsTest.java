package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FirewallCommandsTest {
  @TempDir Path folder;
  private Path suite;
  private Path good;

  @BeforeEach
  void writeSuites() throws IOException {
    String rules =
        "rules: \"table inet t { chain c { type filter hook input priority 0; tcp dport 22 drop; }; }\"\n";
    good =
        Files.writeString(
            folder.resolve("good.yaml"),
            rules + "tests: [{name: one, packets: [{}]}, {name: two, packets: [{}]}]");
    suite =
        Files.writeString(
            folder.resolve("mixed.yaml"),
            rules
                + """
                tests:
                - {name: passes, packets: [{}]}
                - {name: fails, packets: [{dst_port: 22}]}
                - {name: unloadable, rules: nonsense, packets: [{}]}
                - {name: unmeasurable, steps: [{run: {command: [no-such-program]}}]}
                """);
  }

  @ParameterizedTest
  @CsvSource({"passes, 0", "passes|fails, 1", "fails|unloadable, 2", "., 3", "nothing, 2"})
  void theHighestExitCodeWins(String selected, int code) {
    assertThat(Invocation.of("test", suite, "--run", selected).code()).isEqualTo(code);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tset                         | did you mean "test"?
          test                         | Missing required parameter
          test S --jobs 0              | jobs must be 1 to
          test S --timeout 0           | not a time above 0
          test S --shard 3             | takes I/N
          test S --shard 3/2           | I from 1 to N
          test S --run (               | Invalid value for option '--run'
          test S --format xml          | expected one of
          test S --junit S             | would overwrite
          test S --pcap S/below        | cannot write
          shell S --from nobody        | no host "nobody"
          shell absent.yaml            | no such file
          """)
  void badUsageSaysWhyWithoutAStackTrace(String arguments, String message) {
    Invocation result =
        Invocation.of((Object[]) arguments.replace("S", good.toString()).split(" ", -1));
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains(message).doesNotContain("\tat ");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void anUnreadableFileStopsNoOther() {
    Invocation result = Invocation.of("test", folder.resolve("absent.yaml"), good);
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.out()).contains("absent.yaml: no such file", "2 passed, 0 failed, 1 error");
  }

  @Test
  void colourAndProgressAreForATerminalOnly() {
    assertThat(Invocation.on(true, "test", good).out())
        .contains("0/2 tests", "\r\033[K")
        .endsWith("\n");
    assertThat(Invocation.on(false, "test", good).out())
        .matches("2 passed, 0 failed, 0 errors \\(\\d+ ms\\)\n");
    assertThat(Invocation.on(true, "test", good, "--format", "tap").out()).doesNotContain("\033");
  }

  @Test
  void ciGetsShardsReportsAndCaptures() throws IOException {
    Path xml = folder.resolve("reports/junit.xml");
    Path captures = folder.resolve("pcap");
    Invocation result =
        Invocation.of(
            "test",
            good,
            "--shard",
            "2/2",
            "--format",
            "JSON",
            "--junit",
            xml,
            "--pcap",
            captures,
            "--timeout",
            "2m");
    assertThat(new ObjectMapper().readTree(result.out()).findValuesAsText("name"))
        .containsExactly("two");
    assertThat(xml).content().contains("<testcase name=\"two\"");
    assertThat(captures.resolve("001-two-veth-nse.pcap")).hasSize(24 + 16 + 54);
  }

  @Test
  void aShellRunsOnTheChosenHostAndKeepsItsExitCode() {
    assertThat(
            Invocation.of(
                    "shell",
                    suite,
                    "--run",
                    "fails",
                    "--",
                    "sh",
                    "-c",
                    "nft list table inet t >/dev/null && exit 7")
                .code())
        .isEqualTo(7);
    assertThat(
            Invocation.of(
                    "shell",
                    suite,
                    "--from",
                    "client",
                    "--",
                    "test",
                    "-e",
                    "/sys/class/net/veth-host")
                .code())
        .isZero();
    assertThat(Invocation.of("shell", suite, "--run", "unloadable").code()).isEqualTo(2);
  }

  @Test
  void aShellOnATerminalSaysWhereItIsAndWhoElseIsThere() {
    assertThat(Invocation.on(true, "shell", good, "--", "true").err())
        .contains("On firewall in \"one\"", "client on veth-nse: [10.0.0.1/24, fd00::1/64]");
  }

  @Test
  void aShellRefusesATestThatCannotBeRead() throws IOException {
    Invocation result = Invocation.of("shell", Files.writeString(suite, "tests: [{rulez: a}]"));
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("did you mean \"rules\"?");
  }

  @ParameterizedTest
  @CsvSource({"1.5, PT1.5S", "500ms, PT0.5S", "30s, PT30S", "2m, PT2M", "1h, PT1H"})
  void aTimeoutIsSecondsOrHasAUnit(String text, Duration duration) {
    assertThat(new LabOptions.Time().convert(text)).isEqualTo(duration);
  }

  @Test
  void aReportThatCannotBeWrittenIsNoPass() throws IOException {
    var err = new ByteArrayOutputStream();
    try (var full = new PrintStream("/dev/full", UTF_8)) {
      var terminal =
          new Terminal(
              InputStream.nullInputStream(), full, new PrintStream(err, true, UTF_8), false);
      assertThat(Main.run(terminal, "test", good.toString())).isEqualTo(3);
    }
    assertThat(err.toString(UTF_8))
        .isEqualTo("sandwall: cannot write the report to standard output\n");
  }

  @Test
  void theSchemaIsPrinted() throws IOException {
    assertThat(
            new ObjectMapper()
                .readTree(Invocation.of("schema").out())
                .at("/properties/tests")
                .isObject())
        .isTrue();
  }

  @Test
  void theBuildsWarmUpRunsOnlyCommandsThatExist() {
    assertThat(
            Invocation.of("warm-up", Path.of(System.getProperty("sandwall.root"), "examples"))
                .code())
        .isZero();
    assertThat(Invocation.of("warm-up", folder.resolve("absent")).code()).isEqualTo(2);
  }

  @Test
  void doctorFindsThisMachineReady() {
    Invocation result = Invocation.of("doctor");
    assertThat(result.code()).isZero();
    assertThat(result.out())
        .contains("ok      network namespaces", "Ruby sandbox")
        .doesNotContain("MISSING");
  }

  @Test
  void theHelpListsEveryCommandAndEachHasItsOwn() {
    String overview = Invocation.of("--help").out();
    for (String command : Commands.LISTED) {
      assertThat(overview).contains("  " + command + " ");
      assertThat(Invocation.of(command, "--help").out()).contains("sandwall " + command);
    }
    assertThat(Invocation.of().code()).isEqualTo(2);
  }
}
