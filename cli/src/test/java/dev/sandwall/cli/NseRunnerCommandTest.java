package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NseRunnerCommandTest {
  private static final String RULE = "-".repeat(60);
  private static final String HEAD =
      """
      shared: &rules |
        table inet f {
          chain input {
            type filter hook input priority 0; policy drop;
            tcp dport 80 accept
            tcp dport 113 reject
            iifname "vrh-*" accept
          }
        }
      tests:
        - name: holds
          rules: *rules
          packets: [{dst_port: 80}, {dst_port: 113, expected_verdict: DROP}]
      """;
  private static final String MIXED =
      HEAD
          + """
            - {name: wrong, rules: *rules, packets: [{dst_port: 22, expected_verdict: REJECT}]}
            - {name: typo, rules: *rules, packets: [{expect_verdict: DROP}]}
            - {name: bad rules, rules: table, packets: [{}]}
          """;
  private static final String ENDLESS =
      "  - {name: endless, steps: [{run: {command: [sleep, 600]}}]}\n";

  @TempDir Path folder;
  private Path suite;
  private Path reports;

  @BeforeEach
  void name() {
    suite = folder.resolve("suite.yaml");
    reports = folder.resolve("out/reports");
  }

  @Test
  void printsNsesLines() throws IOException {
    Files.writeString(suite, HEAD + "  - {rules: *rules, packets: [{dst_port: 22}]}");

    assertThat(Invocation.of("nse-runner", "--fi=" + suite))
        .isEqualTo(
            new Invocation(
                1,
                """
                [NSE] Loading test suite from: %1$s
                Found 2 test cases.
                %2$s
                Running test: holds...
                  [OK] Packet 1: expected ACCEPT, got ACCEPT
                  [OK] Packet 2: expected DROP, got DROP
                  => SUCCESS: holds
                Running test: Test case 2...
                  [FAIL] Packet 1: expected ACCEPT, got DROP
                  => FAILURE: Test case 2
                %2$s
                Test Suite Summary: 1 passed, 1 failed.
                """
                    .formatted(suite, RULE),
                ""));
  }

  @Test
  void labelsEachKindOfFailure() throws IOException {
    Invocation run =
        run(MIXED + "  - {rules: *rules, packets: [{expected_chain: forward}]}", "--verbose");

    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out())
        .containsSubsequence(
            "  [FAIL] Packet 1: expected REJECT, got DROP\n",
            "Running test: (case 3)...\n  [FAIL] Invalid suite entry: ",
            "  => FAILURE: case 3\n",
            "Running test: bad rules...\n  [RULES ERROR] ",
            "  [FAIL] Packet 1: expected a decision in chain forward, observed one in input\n",
            "1 passed, 4 failed.\n1 of the failures are ORACLE errors: ",
            "[NSE] Report written to " + reports + "\n")
        .doesNotContain("decided by");
    assertThat(run.err()).contains("decided by");
  }

  @Test
  void reportsEachCase() throws IOException {
    run(MIXED);
    JsonNode cases = report().get("cases");

    assertThat(report().get("summary"))
        .isEqualTo(
            json("{'exit_code':1,'failed':3,'oracle_errors':1,'passed':1,'teardown_errors':0}"));
    assertThat(cases.findValuesAsText("status"))
        .containsExactly("passed", "failed", "invalid_case", "rules_invalid");
    assertThat(cases.get(1))
        .isEqualTo(
            json(
                """
                {'index': 1, 'name': 'wrong', 'status': 'failed', 'passed': false,
                 'expected': ['REJECT'], 'observed': ['DROP'], 'teardown_complete': true,
                 'lines': ['  [FAIL] Packet 1: expected REJECT, got DROP'], 'experiment': null}
                """));
    assertThat(cases.get(0).get("observed")).isEqualTo(json("['ACCEPT','DROP']"));
    assertThat(cases.get(2).get("observed").isNull()).isTrue();
    assertThat(cases.get(3).get("expected")).isEqualTo(json("['ACCEPT']"));
    assertThat(cases.get(3).get("observed")).isEmpty();
  }

  @Test
  void theFilesAreReadableAndHashed() throws Exception {
    assertThat(run(HEAD).code()).isZero();
    Path report = reports.resolve("report.json");
    JsonNode manifest = new ObjectMapper().readTree(reports.resolve("manifest.json").toFile());

    assertThat(manifest.get("schema").asText()).isEqualTo("nse.artifact-manifest");
    assertThat(manifest.get("artifacts")).containsExactly(entry(report));
    assertThat(report().at("/suite/file")).isEqualTo(entry(suite));
    assertThat(Files.readString(report))
        .startsWith("{\n  \"cases\": [\n    {\n")
        .contains("\"error\": null,\n  \"schema\": \"nse.suite-report\",\n  \"schema_version\": 1");
    assertThat(reports.toFile().list()).containsExactlyInAnyOrder("report.json", "manifest.json");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(report)))
        .isEqualTo("rw-r--r--");
  }

  @Test
  void aSlowCaseTimesOut() throws IOException {
    Invocation run = run("tests:\n" + ENDLESS, "--timeout", "0.2");

    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out()).contains("  [TIMEOUT] timeout: the run exceeded 0.2s and was stopped\n");
    assertThat(report().at("/cases/0/status").asText()).isEqualTo("timeout");
  }

  @Test
  void anUnreadableSuiteReplacesAnEarlierSuccess() throws IOException {
    assertThat(run(HEAD).code()).isZero();
    Files.delete(suite);

    Invocation run = Invocation.of("nse-runner", "--file", suite, "--report-dir", reports);

    assertThat(run.code()).isEqualTo(1);
    assertThat(run.err()).startsWith("Error reading test suite file: ");
    assertThat(report().get("error").asText()).startsWith("cannot read the suite: ");
    assertThat(report().get("summary").isNull()).isTrue();
    assertThat(report().at("/suite/file").isNull()).isTrue();
    assertThat(run("tests: []").code()).isEqualTo(1);
  }

  @Test
  void aReportThatCannotBeWrittenFailsTheRunAndHarmsNothing() throws IOException {
    suite = folder.resolve("report.json");
    for (Path directory : new Path[] {suite, folder}) {
      reports = directory;
      Invocation run = run(HEAD);

      assertThat(run.code()).isEqualTo(1);
      assertThat(run.err()).startsWith("Error writing the report to " + reports + ": ");
      assertThat(suite).hasContent(HEAD);
    }
  }

  @Test
  void badUsageExitsWithTwo() {
    assertThat(Invocation.of("nse-runner").code()).isEqualTo(2);
    assertThat(Invocation.of("nse-runner", suite).code()).isEqualTo(2);
    assertThat(Invocation.of("nse-runner", "--file", suite, "--timeout", 0).code()).isEqualTo(2);
  }

  @Test
  void aBlindOracleIsAnOracleError() throws Exception {
    Process blind = start(HEAD, "NSE_FORCE_BLIND=1");

    assertThat(new String(blind.getInputStream().readAllBytes(), UTF_8))
        .contains("  [ORACLE ERROR] oracle: readiness canary was never observed");
    assertThat(blind.waitFor()).isEqualTo(1);
    assertThat(report().at("/cases/0/status").asText()).isEqualTo("instrument_error");
  }

  @Test
  void anInterruptedRunReportsWhatItFinished() throws Exception {
    Process runner = start(MIXED + ENDLESS, "NSE_FORCE_BLIND=");
    try (BufferedReader out = runner.inputReader(UTF_8)) {
      // A case is on record once the next has been printed.
      assertThat(out.lines().anyMatch("  => FAILURE: wrong"::equals)).isTrue();
      runner.toHandle().destroy();
      assertThat(runner.waitFor()).isNotZero();
    } finally {
      runner.destroyForcibly();
    }

    assertThat(report().get("error").asText()).startsWith("interrupted");
    assertThat(report().get("summary").isNull()).isTrue();
    assertThat(report().at("/cases/0/status").asText()).isEqualTo("passed");
  }

  private Invocation run(String text, String... options) throws IOException {
    Files.writeString(suite, text);
    var arguments = new ArrayList<Object>(List.of("nse-runner", "--file", suite));
    arguments.addAll(List.of("--report-dir", reports));
    arguments.addAll(List.of(options));
    return Invocation.of(arguments.toArray());
  }

  private Process start(String text, String variable) throws IOException {
    Files.writeString(suite, text);
    return Launcher.start(
        List.of("env", variable), "nse-runner", "--file=" + suite, "--report-dir=" + reports);
  }

  private JsonNode report() throws IOException {
    return new ObjectMapper().readTree(reports.resolve("report.json").toFile());
  }

  private static JsonNode entry(Path file) throws Exception {
    byte[] content = Files.readAllBytes(file);
    String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    return json("{'path': '%s', 'sha256': '%s', 'size': %d}".formatted(file, hash, content.length));
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text.replace('\'', '"'));
  }
}
