package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.GUARDED;
import static dev.sandwall.ruby.Jails.PATIENT;
import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.run;
import static dev.sandwall.ruby.Jails.script;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandwall.ruby.Jails.Dialogue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Java API. */
class SandboxTest {
  @Test
  void aResultIsOneJsonObject() throws IOException {
    JsonNode json = new ObjectMapper().readTree(run("puts '\"é\0'; warn 2").toJson());

    assertThat(json.fieldNames())
        .toIterable()
        .containsExactly("status", "exit_code", "stdout", "stderr", "message", "usage");
    assertThat(json.get("status").asText()).isEqualTo("ok");
    assertThat(json.get("stdout").asText()).isEqualTo("\"é\0\n");
    assertThat(json.get("stderr").asText()).isEqualTo("2\n");
    assertThat(json.get("message").isNull()).isTrue();
    assertThat(json.get("usage").fieldNames())
        .toIterable()
        .containsExactly("wall_ms", "cpu_ms", "memory_bytes", "objects", "threads");
  }

  @Test
  void usageIsMeasured() {
    String code =
        """
        text = "x" * 50_000_000
        $objects = Array.new(100_000) { Object.new }
        Array.new(2) { Thread.new { sleep } }
        start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
        nil until Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start > 0.1
        """;
    Usage usage = run(code).usage();

    assertThat(usage.cpuMillis()).isGreaterThanOrEqualTo(100);
    assertThat(usage.wallMillis()).isGreaterThanOrEqualTo(100);
    assertThat(usage.memoryBytes()).isBetween(55_000_000L, 100_000_000L);
    assertThat(usage.objects()).isBetween(90_000L, 110_000L);
    assertThat(usage.threads()).isEqualTo(3);
  }

  @Test
  void anErrorIsSummedUpWithItsLine() {
    assertThat(run("\nraise IOError, \"a\\e[0m\\nb\"").message())
        .isEqualTo("main.rb:2: a [0m (IOError)");
    assertThat(run("exit 3").message()).isEqualTo("the script ended with exit code 3");
    assertThat(run("\n1 +* 2").message()).startsWith("main.rb:2: syntax error");
  }

  @Test
  void aScriptGetsItsNameArgumentsAndFiles() {
    Request request =
        script("require_relative '../lib/a'; puts $0, ARGV.inspect, A, File.read('data.txt')")
            .withName("bin/é.rb")
            .withArgs(List.of("-e", "", "ü x"))
            .withFile("lib/a.rb", "A = 1".getBytes(UTF_8))
            .withFile("data.txt", "text".getBytes(UTF_8));
    String expected = "bin/é.rb\n[\"-e\", \"\", \"ü x\"]\n1\ntext\n";

    assertThat(output(GUARDED.run(request))).isEqualTo(expected);
    assertThat(output(GUARDED.run(request.withLimits(PATIENT.withLevel(Level.STRICT)))))
        .isEqualTo(expected);
  }

  @Test
  void bytesPassUnchangedBothWays() {
    byte[] bytes = new byte[900_000];
    new Random(1).nextBytes(bytes);

    Result result = GUARDED.run(script("IO.copy_stream($stdin, $stdout)").withStdin(bytes));

    assertThat(result.stdoutBytes()).isEqualTo(bytes);
    assertThat(result.stderrBytes()).isEmpty();
  }

  @Test
  void outputStreamsAndInputIsFedAsTheScriptRuns() throws Exception {
    try (var talk = new Dialogue("puts 'name?'; puts \"hello #{gets.chomp}\"; p gets")) {
      assertThat(talk.hear()).isEqualTo("name?");
      assertThat(talk.run.usage().memoryBytes()).isPositive();
      talk.say("Ada");
      assertThat(talk.hear()).isEqualTo("hello Ada");
      talk.run.stdin().close();
      assertThat(talk.hear()).isEqualTo("nil");
      assertThat(talk.run.await().usage()).isEqualTo(talk.run.usage());
      assertThatIOException().isThrownBy(() -> talk.run.stdin().write('x'));
    }
  }

  @Test
  void aWriterHeldUpByAScriptThatDoesNotReadIsFreedAtItsEnd() {
    Request request = Request.of("sleep").withLimits(PATIENT.withTime(Duration.ofMillis(300)));
    Run run = GUARDED.start(request, OutputListener.NONE);

    assertThatIOException()
        .isThrownBy(
            () -> {
              for (int i = 0; i < 64; i++) {
                run.stdin().write(new byte[1 << 16]);
              }
            });
    assertThat(run.await().status()).isEqualTo(Status.TIME_LIMIT);
  }

  @Test
  void theClockStandsStillWhileAScriptWaitsForAPerson() throws Exception {
    Request request = script("gets").withInputWait(Duration.ofMinutes(5));
    try (var talk = new Dialogue(GUARDED, request)) {
      assertThat(talk.hear()).isEqualTo("(waiting)");
      long before = talk.run.usage().wallMillis();
      run("sleep 1");
      talk.say("");
      assertThat(talk.run.usage().wallMillis() - before).isLessThan(900);
      assertThat(talk.run.await().status()).isEqualTo(Status.OK);
    }
  }

  @Test
  void waitingForAPersonIsBoundedAndSleepingIsNotWaiting() {
    Limits brief = PATIENT.withTime(Duration.ofMillis(300));
    Run reading =
        GUARDED.start(
            script("gets").withLimits(brief).withInputWait(Duration.ofMillis(200)),
            OutputListener.NONE);
    Run sleeping =
        GUARDED.start(
            script("sleep 600").withLimits(brief).withInputWait(Duration.ofHours(1)),
            OutputListener.NONE);

    assertThat(reading.await().status()).isEqualTo(Status.TIME_LIMIT);
    assertThat(sleeping.await().status()).isEqualTo(Status.TIME_LIMIT);
  }

  @Test
  void cancellingKeepsTheOutputSoFar() throws Exception {
    try (var talk = new Dialogue("puts :up; loop {}")) {
      assertThat(talk.hear()).isEqualTo("up");
      talk.run.cancel();
      Result result = talk.run.result().get();
      assertThat(result.status()).isEqualTo(Status.CANCELLED);
      assertThat(result.stdout()).isEqualTo("up\n");
    }
  }

  @Test
  void aRunCanBeCancelledBeforeItsGuestHasBooted() {
    Run run = Jails.KERNEL_ONLY.start(script("sleep"), OutputListener.NONE);
    run.cancel();
    assertThat(run.await().status()).isEqualTo(Status.CANCELLED);
  }

  @Test
  void anInterruptCancels() {
    Thread.currentThread().interrupt();
    assertThat(run("sleep").status()).isEqualTo(Status.CANCELLED);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aSignalReachesTheScript() throws Exception {
    try (var talk = new Dialogue("trap('TERM') { exit 9 }; puts :up; sleep")) {
      assertThat(talk.hear()).isEqualTo("up");
      assertThat(talk.run.signal(15)).isTrue();
      assertThat(talk.run.await().exitCode()).isEqualTo(9);
      assertThat(talk.run.signal(15)).isFalse();
    }
  }

  @Test
  void aListenerThatThrowsCancelsTheRun() {
    OutputListener broken =
        (channel, bytes) -> {
          throw new IllegalStateException();
        };
    assertThat(GUARDED.start(script("puts 1; sleep"), broken).await().status())
        .isEqualTo(Status.CANCELLED);
  }

  @Test
  void aListenerThatBlocksDoesNotHoldUpTheKill() throws Exception {
    var release = new CompletableFuture<Void>();
    try (var sandbox = Jails.builder().build()) {
      Request request = script("puts 1; sleep").withLimits(PATIENT.withTime(Duration.ofSeconds(1)));
      Run run = sandbox.start(request, (channel, bytes) -> release.join());
      try {
        Guests.await(() -> run.usage().wallMillis() >= 1000 && !run.signal(0));
      } finally {
        release.complete(null);
      }
      assertThat(run.await().status()).isEqualTo(Status.TIME_LIMIT);
    }
  }

  @Test
  void aGuestOutlivesTheThreadThatStartedIt() throws Exception {
    var started = new CompletableFuture<Dialogue>();
    Thread.ofPlatform()
        .start(() -> started.complete(new Dialogue(Jails.KERNEL_ONLY, script("puts gets"))))
        .join();
    try (var talk = started.get(1, TimeUnit.MINUTES)) {
      talk.say("alive");
      assertThat(talk.hear()).isEqualTo("alive");
    }
  }

  @Test
  void aPooledGuestThatWasKilledIsReplaced() {
    try (var sandbox = Jails.builder().pool(1).build()) {
      sandbox.awaitReady();
      GUARDED.awaitReady();
      List<ProcessHandle> guests = Guests.all();
      assertThat(guests).hasSize(3).allMatch(ProcessHandle::destroyForcibly);
      Guests.await(() -> ProcessHandle.current().children().allMatch(Guests::hasEnded));

      assertThat(output(sandbox.run(script("p 1")))).isEqualTo("1\n");
    } finally {
      // The shared pool lost its two as well.
      run("");
      run("");
    }
  }

  @Test
  void closingCancelsRunsAndRefusesNewOnes() throws Exception {
    Sandbox sandbox = Jails.builder().pool(2).build();
    try (var talk = new Dialogue(sandbox, script("puts RUBY_VERSION; sleep"))) {
      assertThat(talk.hear()).isEqualTo(sandbox.rubyVersion());
      sandbox.close();
      assertThat(talk.run.result())
          .isCompletedWithValueMatching(r -> r.status() == Status.CANCELLED);
    }
    assertThat(sandbox.run(script("")).message()).isEqualTo("the sandbox is closed");
  }

  @Test
  void anUnfitRubyIsNamedWithTheRemedy(@TempDir Path folder) throws IOException {
    Path old =
        Files.writeString(folder.resolve("old"), "#!/bin/sh\necho 'engine ruby\nversion 2.7.0'");
    Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rwx------"));
    String remedy = "; install CRuby 3.1 or newer, or name one with --ruby";

    assertThatThrownBy(() -> Sandbox.builder().ruby(folder).build())
        .hasMessage(folder + " is not a program" + remedy);
    assertThatThrownBy(() -> Sandbox.builder().ruby(Path.of("/bin/true")).build())
        .hasMessage("/bin/true does not answer as Ruby does" + remedy);
    assertThatThrownBy(() -> Sandbox.builder().ruby(old).build())
        .isInstanceOfSatisfying(
            SandboxException.class,
            e -> {
              assertThat(e.problem()).contains("is ruby 2.7.0");
              assertThat(e.toResult().exitCode()).isEqualTo(125);
            });
  }

  @ParameterizedTest
  @CsvSource({
    "'', 15, 143",
    "'', 24, 152",
    "'', 9, 137",
    "'trap(:TERM, :SYSTEM_DEFAULT)', 15, 143"
  })
  void aSignalThatIsNotTrappedEndsTheScriptAsItWouldAnyProcess(
      String first, int signal, int exitCode) throws Exception {
    try (var talk = new Dialogue(first + "\nputs :up; sleep")) {
      assertThat(talk.hear()).isEqualTo("up");
      assertThat(talk.run.signal(signal)).isTrue();
      assertThat(talk.run.await().status()).isEqualTo(Status.ERROR);
      assertThat(talk.run.await().exitCode()).isEqualTo(exitCode);
    }
  }

  @Test
  void anIgnoredOrHarmlessSignalLeavesTheScriptAlone() throws Exception {
    try (var talk = new Dialogue("trap('XCPU', 'IGNORE'); puts :up; puts gets")) {
      assertThat(talk.hear()).isEqualTo("up");
      assertThat(List.of(24, 28, 18)).allMatch(talk.run::signal);
      assertThat(List.of(-1, 65)).noneMatch(talk.run::signal);
      talk.say("alive");
      assertThat(talk.hear()).isEqualTo("alive");
    }
  }

  @Test
  void aSignalWhileTheScriptIsCompiledEndsItAsWell() {
    Run run =
        GUARDED.start(script("a = [1, 2].sum\n".repeat(50_000) + "sleep"), OutputListener.NONE);

    Guests.await(() -> run.signal(15));

    assertThat(run.await().exitCode()).isEqualTo(143);
    assertThat(run.await().stderr()).isEmpty();
  }

  @Test
  void anInterruptedCloseStillKills() throws Exception {
    Sandbox sandbox = Jails.builder().build();
    try (var talk = new Dialogue(sandbox, script("puts :up; sleep"))) {
      assertThat(talk.hear()).isEqualTo("up");
      Thread.currentThread().interrupt();
      sandbox.close();
      assertThat(Thread.interrupted()).isTrue();
      assertThat(talk.run.await().status()).isEqualTo(Status.CANCELLED);
    }
  }

  @Test
  void aPoolThatCannotBeIsRefused() {
    assertThatThrownBy(() -> Sandbox.builder().pool(1025))
        .hasMessageContaining("between 0 and 1024");
    assertThatThrownBy(() -> Sandbox.builder().pool(1).shareCallersNetwork().build())
        .hasMessageContaining("started ahead");
  }

  @Test
  void longAndBrokenTextIsTheSameInJson() throws IOException {
    Result result = run("print 'é😀' * 20_001, Random.new(1).bytes(50_000), \"\\xe2\\x82\"");

    assertThat(new ObjectMapper().readTree(result.toJson()).get("stdout").asText())
        .isEqualTo(output(result));
  }
}
