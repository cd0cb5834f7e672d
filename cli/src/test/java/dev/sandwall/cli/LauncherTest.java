package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real ./sandwall, as a process. */
class LauncherTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));
  private static final String SANDWALL = ROOT.resolve("sandwall").toString();
  private static final String VERDICTS =
      ROOT.resolve("firewall/src/test/resources/suites/verdicts.yaml").toString();

  /** A user with no capability, who can still read this checkout wherever it is. */
  private static final List<String> UNPRIVILEGED =
      List.of("unshare", "--map-user=54321", "--map-group=54321");

  @TempDir Path folder;

  @BeforeAll
  static void build() throws IOException {
    assertThat(launch(List.of(), "--version").out()).matches("sandwall \\d+\\.\\d+\\.\\d+\n");
  }

  @Test
  void itAddsNothingToTheCommandsOutput() throws IOException {
    Invocation result =
        launch(
            List.of("env", "JAVA_HOME=/nonexistent", "LC_ALL=C"),
            "test",
            "--format",
            "json",
            VERDICTS);
    assertThat(result.code()).isZero();
    assertThat(result.out()).startsWith("{\"schema\":1,").endsWith("}\n").hasLineCount(1);
    assertThat(result.err()).isEmpty();
  }

  @Test
  void theVerdictsHoldWithoutRoot() throws IOException {
    Invocation result = launch(UNPRIVILEGED, "test", VERDICTS);
    assertThat(result.out()).startsWith("12 passed, 0 failed, 0 errors");
    assertThat(result.code()).isZero();
  }

  @Test
  void largeRulesetsLoadWithoutRootAndKeepTheirLines() throws IOException {
    var dump = new StringBuilder("*filter\n");
    for (int line = 2; line <= 3000; line++) {
      dump.append("-A INPUT -s 10.0.0.1 -p tcp --dport ").append(line).append(" -j DROP\n");
    }
    Files.writeString(folder.resolve("big.rules"), dump + "COMMIT\n");
    Path suite =
        suite("{rules_file: big.rules, packets: [{dst_port: [2, 2999], expected_verdict: DROP}]}");
    assertThat(launch(UNPRIVILEGED, "test", "-v", suite.toString()).out())
        .contains("big.rules:2: ", "big.rules:2999: ", "1 passed");
  }

  @Test
  void anUnmappedUserCannotBeMeasured() throws IOException {
    Path suite = suite("{rules: table t, packets: [{from: firewall, user: 107}]}");
    Invocation result = launch(UNPRIVILEGED, "test", suite.toString());
    assertThat(result.code()).isEqualTo(3);
    assertThat(result.out()).contains("does not map", "/etc/subuid");
  }

  @Test
  void withoutNamespacesItNamesTheRemedy() throws IOException {
    var noNamespaces =
        List.of(
            "unshare",
            "-Ur",
            "sh",
            "-c",
            "echo 0 > /proc/sys/user/max_net_namespaces && exec \"$@\"",
            "-");
    Invocation test = launch(noNamespaces, "test", VERDICTS);
    assertThat(test.code()).isEqualTo(3);
    assertThat(test.err()).contains("sandwall doctor");
    assertThat(launch(noNamespaces, "nse-runner", "--file", VERDICTS).code()).isEqualTo(1);
    Invocation doctor = launch(noNamespaces, "doctor");
    assertThat(doctor.code()).isEqualTo(3);
    assertThat(doctor.out()).contains("MISSING network namespaces", "user.max_net_namespaces");
  }

  @Test
  void aCrashInNativeCodeIsOneLineAndNeverAResult() throws Exception {
    Process launcher = startEndlessTest();
    ProcessHandle jvm = launcher.children().findFirst().orElseThrow();
    new ProcessBuilder("sh", "-c", "kill -SEGV " + jvm.pid()).start().waitFor();
    Invocation result = finish(launcher);
    assertThat(result.code()).isEqualTo(3);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).startsWith("sandwall: crashed").hasLineCount(1);
  }

  @Test
  void sigkillLeavesNoProcessAndSoNoNamespace() throws Exception {
    Process launcher = startEndlessTest();
    List<ProcessHandle> everyone = launcher.descendants().toList();
    assertThat(everyone).hasSizeGreaterThanOrEqualTo(5);
    launcher.destroyForcibly();
    for (ProcessHandle process : everyone) {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
      // A zombie holds nothing, and in a container nobody may ever reap it.
      while (Files.exists(Path.of("/proc/" + process.pid() + "/ns/net"))
          && System.nanoTime() < deadline) {
        Thread.onSpinWait();
      }
      assertThat(Files.exists(Path.of("/proc/" + process.pid() + "/ns/net"))).isFalse();
    }
    assertThat(Files.readString(Path.of("/proc/self/mountinfo"))).doesNotContain("sandwall-resolv");
  }

  /** Returns once a program runs in the lab. */
  private Process startEndlessTest() throws IOException, InterruptedException {
    Path started = folder.resolve("started");
    assertThat(new ProcessBuilder("mkfifo", started.toString()).start().waitFor()).isZero();
    Path suite = suite("{steps: [{run: {command: \"setsid sleep 600 & echo > started; wait\"}}]}");
    Process launcher =
        new ProcessBuilder(SANDWALL, "test", suite.toString()).directory(folder.toFile()).start();
    assertThat(new ProcessBuilder("timeout", "60", "cat", started.toString()).start().waitFor())
        .isZero();
    return launcher;
  }

  private Path suite(String test) throws IOException {
    return Files.writeString(folder.resolve("suite.yaml"), "tests: [" + test + "]");
  }

  private static Invocation launch(List<String> wrapper, String... arguments) throws IOException {
    var command = new ArrayList<>(wrapper);
    command.add(SANDWALL);
    command.addAll(List.of(arguments));
    return finish(new ProcessBuilder(command).start());
  }

  private static Invocation finish(Process process) throws IOException {
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Invocation(process.onExit().join().exitValue(), out, err);
  }
}
