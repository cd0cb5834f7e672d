package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a run is ended, it is no pass, and leaves no process and so no namespace. */
class InterruptionTest {
  private static final String ENDLESS = "setsid sleep 600 & echo > started; wait";

  @TempDir Path folder;
  private Path suite;

  @BeforeEach
  void writeAnEndlessSuite() throws Exception {
    run("mkfifo", folder.resolve("started").toString());
    suite =
        Files.writeString(
            folder.resolve("suite.yaml"),
            "tests: [{steps: [{run: {command: \"" + ENDLESS + "\"}}]}]");
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143", "HUP, 129"})
  void aSignalIsNamedAndReplacesAnEarlierReport(String signal, int code) throws Exception {
    Path report = Files.writeString(folder.resolve("junit.xml"), "<testsuites failures=\"0\"/>");
    Process launcher = start("test", suite, "--junit", report);
    Invocation result = end(launcher, launcher.toHandle(), signal);
    assertThat(result)
        .isEqualTo(new Invocation(code, "", "sandwall: interrupted, so the run is incomplete\n"));
    assertThat(report).isEmptyFile();
  }

  @Test
  void nseRunnerSavesItsReportFirst() throws Exception {
    Process launcher = start("nse-runner", "--file", suite, "--report-dir", folder);
    Files.delete(folder.resolve("report.json"));
    assertThat(end(launcher, launcher.toHandle(), "TERM").code()).isEqualTo(143);
    assertThat(folder.resolve("report.json"))
        .content()
        .contains("interrupted", "\"summary\": null");
  }

  @Test
  void aShellTakesItsProgramsWithIt() throws Exception {
    Process launcher = start("shell", suite, "--", "sh", "-c", "cd " + folder + "; " + ENDLESS);
    assertThat(end(launcher, launcher.toHandle(), "TERM").code()).isEqualTo(143);
  }

  @Test
  void sigkillLeavesNothing() throws Exception {
    Process launcher = start("test", suite);
    assertThat(end(launcher, launcher.toHandle(), "KILL").code()).isEqualTo(137);
    assertThat(Files.readString(Path.of("/proc/self/mountinfo"))).doesNotContain("sandwall-resolv");
  }

  @ParameterizedTest
  @CsvSource({"SEGV, 3, crashed", "KILL, 137, killed", "TERM, 143, interrupted"})
  void theJvmsOwnDeathIsOneLineAndNeverAResult(String signal, int code, String word)
      throws Exception {
    Process launcher = start("test", suite);
    Invocation result = end(launcher, launcher.children().findFirst().orElseThrow(), signal);
    assertThat(result.code()).isEqualTo(code);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).startsWith("sandwall: " + word).hasLineCount(1);
  }

  /** Returns once a program runs in the lab. */
  private Process start(Object... arguments) throws IOException, InterruptedException {
    // These tests may themselves run in the background, with signals ignored.
    Process launcher = Launcher.start(List.of("env", "--default-signal"), arguments);
    run("timeout", "120", "cat", folder.resolve("started").toString());
    return launcher;
  }

  private static Invocation end(Process launcher, ProcessHandle victim, String signal)
      throws Exception {
    List<ProcessHandle> everyone = launcher.descendants().toList();
    assertThat(everyone).hasSizeGreaterThanOrEqualTo(4);
    run("sh", "-c", "kill -" + signal + " " + victim.pid());
    Invocation result = Launcher.finish(launcher);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    for (ProcessHandle process : everyone) {
      // A zombie holds nothing, and in a container nobody may ever reap it.
      Path namespace = Path.of("/proc/" + process.pid() + "/ns/net");
      while (Files.exists(namespace) && System.nanoTime() < deadline) {
        Thread.onSpinWait();
      }
      assertThat(Files.exists(namespace)).isFalse();
    }
    return result;
  }

  private static void run(String... command) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
  }
}
