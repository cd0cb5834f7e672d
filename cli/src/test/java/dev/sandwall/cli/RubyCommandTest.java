package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RubyCommandTest {
  @TempDir Path folder;

  @Test
  void streamsAndExitCodePassThrough() {
    assertThat(ruby("héllo\n", "-e", "puts gets.upcase", "-e", "warn __LINE__; exit 7"))
        .isEqualTo(new Invocation(7, "HÉLLO\n", "2\n"));
  }

  @Test
  void whatFollowsTheFileIsTheScripts() throws IOException {
    Path file = Files.writeString(folder.resolve("show.rb"), "puts $0, ARGV");
    assertThat(ruby("", file.toString(), "--time", "9h", "@x"))
        .isEqualTo(new Invocation(0, "show.rb\n--time\n9h\n@x\n", ""));
  }

  @Test
  void aDashReadsTheScriptFromStdin() {
    assertThat(ruby("p ARGV, $stdin.read", "-", "a"))
        .isEqualTo(new Invocation(0, "[\"a\"]\n\"\"\n", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --time=100ms   | sleep                                  | time_limit: | 100 ms
          --memory=8M    | "x" * 20_000_000                       | memory_limit: | 8 MiB
          --objects=1000 | $a = Array.new(5000) { [] }            | object_limit: | 1,000 live
          --threads=1    | Thread.new {}                          | thread_limit: | 1 thread
          --output=1K    | print "x" * 1025                       | output_limit: | 1 KiB
          """)
  void aLimitExitsWith124AndIsNamed(String flag, String code, String status, String limit) {
    Invocation outcome = ruby("", flag, "-e", code);
    assertThat(outcome.code()).isEqualTo(124);
    assertThat(outcome.err()).startsWith("sandwall: " + status).contains(limit).hasLineCount(1);
  }

  @Test
  void diskAndLevelReachTheJail() {
    String write = "File.write('a', 'x' * 9000)";
    assertThat(ruby("", "-e", write).code()).isZero();
    assertThat(ruby("", "--disk", "8K", "-e", write).err()).contains("Errno::ENOSPC");
    assertThat(ruby("", "--level", "strict", "-e", write).err()).contains("Errno::EROFS");
  }

  @Test
  void jsonIsOneObjectAndExitsTheSameWay() throws IOException {
    Invocation outcome = ruby("in", "--format", "json", "-e", "print gets; system('true')");
    JsonNode result = new ObjectMapper().readTree(outcome.out());

    assertThat(outcome.code()).isEqualTo(126);
    assertThat(outcome.err()).isEmpty();
    assertThat(result.get("status").asText()).isEqualTo("refused");
    assertThat(result.get("stdout").asText()).isEqualTo("in");
  }

  @Test
  void aMissingInterpreterIsASandboxFailure() {
    Invocation outcome = ruby("", "--ruby", folder.resolve("none").toString(), "-e", "1");
    assertThat(outcome.code()).isEqualTo(125);
    assertThat(outcome.err()).contains("none is not a program; install CRuby");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --time=5         | --time: '5' is not a time with its unit
          --memory=64      | --memory: the memory limit must be between 1 MiB
          --threads=9999999999 | --threads: the thread limit must be between
          --level=lax      | --level
          --format=json    | name a script
          no-such-file.rb  | cannot read no-such-file.rb (No such file
          /                | cannot read / (Is a directory)
          /dev/zero        | at most 16 MiB
          """)
  void badUsageExitsWith2AndSaysWhy(String argument, String reason) {
    Invocation outcome = ruby("", argument);
    assertThat(outcome.code()).isEqualTo(2);
    assertThat(outcome.err()).contains(reason).doesNotContain("\tat ");
  }

  @Test
  void theScriptEndsWhenNobodyReadsItsOutput() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    var gone = new PrintStream(closed, false, UTF_8);
    var terminal = new Terminal(new ByteArrayInputStream(new byte[0]), gone, gone, false);

    assertThat(Main.run(terminal, "ruby", "--time=5m", "-e", "puts 1; sleep")).isEqualTo(130);
  }

  @Test
  void nothingGoesOnReadingTheInputAfterTheScript() {
    var released = new CompletableFuture<Boolean>();
    var silent =
        new InputStream() {
          @Override
          public int read() {
            while (!Thread.interrupted()) {
              LockSupport.park();
            }
            released.complete(true);
            return -1;
          }

          @Override
          public int read(byte[] bytes, int offset, int length) {
            return read();
          }
        };
    var nowhere = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);

    assertThat(
            Main.run(new Terminal(silent, nowhere, nowhere, false), "ruby", "--time=5m", "-e", "1"))
        .isZero();
    assertThat(released).succeedsWithin(Duration.ofMinutes(1));
  }

  @ParameterizedTest
  @CsvSource({"'echo piped | \"$@\"', 6", "'\"$@\" <&-', 0"})
  void aRealProcessPassesOnItsOwnStdinAndNothingElse(String shell, String size) throws IOException {
    Process process = start(shell, "-e", "print $stdin.read(99).to_s.size");

    assertThat(process.getInputStream()).asString(UTF_8).isEqualTo(size);
    process.onExit().join();
  }

  @Test
  void sigtermCancelsTheRunAndReapsItsGuest() throws Exception {
    Process process = start("exec \"$@\"", "-e", "puts :up; sleep");
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("up");
    List<ProcessHandle> jail = process.descendants().toList();

    process.toHandle().destroy();

    assertThat(process.getErrorStream())
        .asString(UTF_8)
        .isEqualTo("sandwall: cancelled: the run was cancelled\n");
    assertThat(process.waitFor()).isEqualTo(143);
    assertThat(jail).hasSize(2).noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void theJvmsExitInterruptsTheCommandAndWaitsForItsReport() {
    CompletableFuture<Void> exit;
    try (var interruption = new RubyInterruption()) {
      exit = CompletableFuture.runAsync(interruption::interruptAndWait);
      assertThat(ruby("", "-e", "sleep"))
          .isEqualTo(new Invocation(130, "", "sandwall: cancelled: the run was cancelled\n"));
    }
    assertThat(exit).succeedsWithin(Duration.ofMinutes(1));
  }

  @Test
  void aScriptWhoseNameTheJailCannotHoldIsMainRb() throws IOException {
    Path file = Files.writeString(folder.resolve("a\tb.rb"), "print $0");
    assertThat(ruby("", file.toString()).out()).isEqualTo("main.rb");
  }

  @Test
  void theProcesssOwnStdinIsPassedOnUnlessItIsTheJvmsFile() throws IOException {
    Path modules = Path.of(System.getProperty("java.home"), "lib", "modules");
    Path typed = Files.writeString(folder.resolve("typed"), "typed");
    try (var closed = new FileInputStream(modules.toFile());
        var open = new FileInputStream(typed.toFile())) {
      assertThat(RubyCommand.interruptible(closed, modules)).isEmpty();
      assertThat(RubyCommand.interruptible(open, typed)).hasContent("typed");
    }
  }

  @Test
  void doctorRunsAScriptInARealJail() {
    assertThat(RubyChecks.all()).hasSize(3).allMatch(check -> check.remedy() == null);
    assertThat(RubyChecks.all(folder))
        .singleElement()
        .satisfies(check -> assertThat(check.remedy()).contains("install CRuby"));
  }

  @Test
  void doctorTellsOfARubyThatWorksOnlyOutsideTheJail() throws IOException {
    Path ruby =
        Files.writeString(
            folder.resolve("ruby"),
            "#!/bin/sh\nruby \"$@\" | LC_ALL=C sed '3s|.*|executable /bin/true|'");
    Files.setPosixFilePermissions(ruby, PosixFilePermissions.fromString("rwx------"));

    assertThat(RubyChecks.all(ruby).getLast().remedy()).startsWith("the jail did not start");
  }

  @Test
  void inputThatCannotBeReadHasEnded() throws IOException {
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    var out = new ByteArrayOutputStream();
    var printer = new PrintStream(out, false, UTF_8);

    assertThat(
            Main.run(
                new Terminal(broken, printer, printer, false), "ruby", "--time=5m", "-e", "p gets"))
        .isZero();
    assertThat(out.toString(UTF_8)).isEqualTo("nil\n");
  }

  /** In a JVM of its own, which the shell's script has as its arguments. */
  private static Process start(String shell, String... arguments) throws IOException {
    var command =
        new ArrayList<>(
            List.of("sh", "-c", shell, "sh", System.getProperty("java.home") + "/bin/java"));
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Main.class.getName(), "ruby", "--time=5m"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).start();
  }

  // Guests run at the lowest priority, so on a busy machine only a long time limit is safe.
  private static Invocation ruby(String stdin, String... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    var terminal =
        new Terminal(
            new ByteArrayInputStream(stdin.getBytes(UTF_8)),
            new PrintStream(out, false, UTF_8),
            new PrintStream(err, false, UTF_8),
            false);
    Stream<String> all = Stream.concat(Stream.of("ruby", "--time=5m"), Stream.of(arguments));
    int code = Main.run(terminal, all.toArray(String[]::new));
    return new Invocation(code, out.toString(UTF_8), err.toString(UTF_8));
  }
}
