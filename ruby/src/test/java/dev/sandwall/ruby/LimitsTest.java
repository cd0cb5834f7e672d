package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.PATIENT;
import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.ruby.Jails.Dialogue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit against the real jail, beside a script that stays under it. */
class LimitsTest {
  private static final long MIB = 1 << 20;
  private static final Limits SMALL_MEMORY = PATIENT.withMemoryBytes(64 * MIB);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sleep",
        "begin; loop {}; ensure; loop {}; end",
        "%w[TERM INT HUP XCPU ALRM].each { |name| trap(name) {} }; loop {}",
        "at_exit { loop {} }",
        "Thread.handle_interrupt(Object => :never) { loop {} }",
        "[$stdout, $stderr, IO.for_fd(4)].each(&:close); sleep",
        "('a' * 60 + '!') =~ /\\A(a+)+\\1\\z/",
      })
  void nothingOutlivesTheTimeLimit(String code) {
    Result result = run(code, PATIENT.withTime(Duration.ofMillis(200)));

    assertLimit(result, Status.TIME_LIMIT, "the script ran past the time limit of 200 ms");
    assertThat(result.usage().wallMillis()).isGreaterThanOrEqualTo(200);
  }

  @Test
  void sleepingUnderTheTimeLimitIsFine() {
    assertThat(output(run("sleep 0.3; puts :woke"))).isEqualTo("woke\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'x' * 100_000_000",
        "a = []; loop { a << 'x' * 100_000 }",
        "a = []; loop { a << 1 }",
        "h = {}; (1..).each { |i| h[i] = i }",
        "a = []; loop { a << [1, 2, 3, 4, 5, 6, 7, 8] }",
        "a = []; loop { a << Fiber.new { Fiber.yield }.tap(&:resume) }",
        "Thread.new { 'x' * 100_000_000 }.join",
        "begin; 'x' * 100_000_000; ensure; exit 0; end",
        "at_exit { exit 0 }; 'x' * 100_000_000",
        "a = []; (1..).each { |i| a << /a#{i}/ }",
        "held = 'x' * (50 << 20); x = 3; loop { x *= x }",
        "begin; 'x' * 100_000_000; rescue NoMemoryError; puts :rescued; end",
        "begin; 'x' * 100_000_000; rescue Exception; retry; end",
      })
  void memoryEndsTheRun(String code) {
    Result result = run("puts :before\n" + code, SMALL_MEMORY);

    assertLimit(
        result, Status.MEMORY_LIMIT, "the script needed more than the memory limit of 64 MiB");
    assertThat(result.stdout()).isEqualTo("before\n");
  }

  @Test
  void aNoMemoryErrorThatTheScriptRaisesIsAnError() {
    assertThat(run("raise NoMemoryError").status()).isEqualTo(Status.ERROR);
  }

  @Test
  void twoRunsJustUnderTheMemoryLimitPassAtOnce() throws Exception {
    bothHold("held = 'x' * (62 << 20)", SMALL_MEMORY);
  }

  @Test
  void twoRunsAtTheThreadLimitPassAtOnce() throws Exception {
    bothHold("15.times { Thread.new { sleep } }", PATIENT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "sleep", "loop {}", "loop { Object.new }"})
  void liveObjectsEndTheRunWhateverTheScriptDoesNext(String next) {
    Limits limits = PATIENT.withObjects(10_000);

    Result result = run("held = Array.new(11_000) { Object.new }\n" + next, limits);

    assertLimit(result, Status.OBJECT_LIMIT, "the script passed the limit of 10,000 live objects");
    assertThat(result.usage().objects()).isBetween(10_001L, 12_000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GC.disable"})
  void garbageBesideObjectsJustUnderTheLimitDoesNotCount(String first) {
    String code =
        "\nheld = Array.new(9_000) { Object.new }\n300_000.times { Object.new }; sleep 0.2";

    Result result = run(first + code, PATIENT.withObjects(10_000));

    assertThat(output(result)).isEmpty();
    assertThat(result.usage().objects()).isBetween(8_000L, 10_000L);
  }

  @Test
  void disablingTheCollectorDoesNotHideObjects() {
    String code = "GC.disable; held = Array.new(20_000) { Object.new }; sleep";
    assertThat(run(code, PATIENT.withObjects(10_000)).status()).isEqualTo(Status.OBJECT_LIMIT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Thread.new", "Thread.start", "Thread.fork", "Class.new(Thread).new"})
  void theThreadLimitCountsTheMainThreadAndNoneOfOurs(String start) {
    String code =
        ".times { begin; " + start + " { sleep }; rescue Exception; end }; p Thread.list.size";
    Limits four = PATIENT.withThreads(4);

    Result under = run(3 + code, four);
    assertThat(output(under)).isEqualTo("4\n");
    assertThat(under.usage().threads()).isEqualTo(4);
    assertLimit(
        run(4 + code, four), Status.THREAD_LIMIT, "the script passed the limit of 4 threads");
  }

  @Test
  void threadsThatHaveEndedDoNotCount() {
    String code = "p 300.times.sum { Array.new(3) { Thread.new { 1 } }.sum(&:value) }";
    assertThat(output(run(code, PATIENT.withThreads(4)))).isEqualTo("900\n");
  }

  @Test
  void ractorsCountAsThreads() {
    String code = "Warning[:experimental] = false; 5.times { Ractor.new { sleep } }; sleep";
    // From 3.3 on, Ruby reserves 512 MiB for the stacks of Ractors.
    Limits limits = PATIENT.withThreads(4).withMemoryBytes(1024 * MIB);
    assertThat(run(code, limits).status()).isEqualTo(Status.THREAD_LIMIT);
  }

  @Test
  void outputIsCountedOverBothStreamsAndKeptUpToTheLimit() {
    Limits ten = PATIENT.withOutputBytes(10);
    assertThat(output(run("print 'a' * 5; $stderr.print 'b' * 5", ten))).isEqualTo("aaaaa");

    Result over = run("print 'a' * 5; $stderr.print 'b' * 6", ten);

    assertLimit(
        over, Status.OUTPUT_LIMIT, "the script wrote more than the output limit of 10 bytes");
    assertThat(over.stdout() + over.stderr()).hasSize(10);
  }

  @Test
  void scratchFilesStopAtTheDiskLimit() {
    String code =
        """
        File.write("a", "x" * 1024 * 1024)
        begin; File.write("b", "x"); rescue Errno::ENOSPC; puts :full; end
        File.delete("a")
        p File.write("b", "x")
        """;
    assertThat(output(run(code, PATIENT.withDiskBytes(MIB)))).isEqualTo("full\n1\n");
  }

  @Test
  void aDiskLimitOfZeroIsNoRoomRatherThanNoLimit() {
    Result result = run("File.write('a', 'x')", PATIENT.withDiskBytes(0));
    assertThat(result.message()).endsWith("(Errno::ENOSPC)");
  }

  @Test
  void emptyFilesAreBoundedToo() {
    String code =
        "n = 0; begin; loop { File.write(\"f#{n += 1}\", '') }; rescue Errno::ENOSPC; print n; end";
    assertThat(Integer.parseInt(output(run(code)))).isBetween(4096, 4200);
  }

  @Test
  void strictHasNoWritableFileSystem() {
    String code =
        """
        p File.read(__FILE__).size > 0
        ["a", "/tmp/a", "/a", "/dev/a", __FILE__].each do |path|
          p File.write(path, "x")
        rescue Errno::EROFS
          puts :no
        end
        """;
    assertThat(output(run(code))).isEqualTo("true\n1\n1\nno\nno\n1\n");
    assertThat(output(run(code, PATIENT.withLevel(Level.STRICT))))
        .isEqualTo("true\n" + "no\n".repeat(5));
  }

  @Test
  void theMemoryLimitIsExactToWithinThePreludesRoom() {
    assertThat(output(run("'x' * (64 << 20)", SMALL_MEMORY))).isEmpty();
    assertThat(run("'x' * (68 << 20)", SMALL_MEMORY).status()).isEqualTo(Status.MEMORY_LIMIT);
  }

  @Test
  void theDefaultObjectLimitIsExactToWithinAFewThousand() {
    String hold = "$held = Array.new(%d) { Object.new }";
    assertThat(output(run(hold.formatted(1_999_000)))).isEmpty();
    assertThat(run(hold.formatted(2_010_000)).status()).isEqualTo(Status.OBJECT_LIMIT);
  }

  @Test
  void descriptorsStopAt128() {
    String code =
        "a = []; begin; loop { a << File.new('/dev/null') }; rescue Errno::EMFILE; p a.last.fileno; end";
    assertThat(output(run(code))).isEqualTo("127\n");
  }

  @Test
  void theHighestAndLowestLimitsRunAScript() {
    var highest =
        new Limits(
            Duration.ofHours(24), 1L << 40, 1L << 40, 4096, 256 * MIB, 1L << 40, Level.STANDARD);
    Limits lowest = PATIENT.withMemoryBytes(MIB).withThreads(1).withOutputBytes(0).withDiskBytes(0);

    assertThat(output(run("p 1", highest))).isEqualTo("1\n");
    assertThat(output(run("1", lowest))).isEmpty();
  }

  @Test
  void theLargestRequestRuns() {
    String code =
        "p Dir.children('.').size, ARGV.size, ARGV.sum(&:size), $0.size, File.size($0)\n#";
    var arguments = new ArrayList<>(Collections.nCopies(9_999, ""));
    arguments.add("x".repeat(1 << 20));
    int size = Request.MAX_SOURCE_BYTES - 1000;
    Request request =
        Jails.script(code + "x".repeat(size - code.length()))
            .withName("n".repeat(255))
            .withArgs(arguments);
    for (int i = 0; i < 1000; i++) {
      request = request.withFile("f" + i, new byte[1]);
    }
    Request full = request;

    assertThat(output(Jails.GUARDED.run(full)))
        .isEqualTo("1001\n10000\n1048576\n255\n" + size + "\n");
    assertThatThrownBy(() -> full.withFile("more", new byte[0])).hasMessageContaining("1000 files");
    assertThatThrownBy(() -> full.withName("n".repeat(256))).hasMessageContaining("255 bytes");
    assertThatThrownBy(() -> full.withArgs(List.of("x", arguments.getLast())))
        .hasMessageContaining("1,048,576 characters");
  }

  private static void bothHold(String code, Limits limits) throws Exception {
    Request request = Request.of(code + "\nputs :held; gets").withLimits(limits);
    try (var first = new Dialogue(Jails.GUARDED, request);
        var second = new Dialogue(Jails.GUARDED, request)) {
      assertThat(first.hear()).isEqualTo("held");
      assertThat(second.hear()).isEqualTo("held");
      first.say("");
      second.say("");
      assertThat(output(first.run.await()) + output(second.run.await())).isEqualTo("held\nheld\n");
    }
  }

  private static void assertLimit(Result result, Status status, String message) {
    assertThat(result.status()).as("%s", result).isEqualTo(status);
    assertThat(result.message()).isEqualTo(message);
    assertThat(result.exitCode()).isEqualTo(124);
  }
}
