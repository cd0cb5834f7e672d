package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.PATIENT;
import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.script;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EnduranceTest {
  private static final int RUNS = 2000;
  private static final String MARK = "sandwall-endurance-mark";
  private static final Limits TIGHT =
      PATIENT
          .withMemoryBytes(16 << 20)
          .withThreads(4)
          .withOutputBytes(1 << 16)
          .withDiskBytes(1 << 20);

  private record Hostile(String code, Limits limits, Status status) {}

  private static final List<Hostile> HOSTILE =
      List.of(
          new Hostile("loop {}", TIGHT.withTime(Duration.ofMillis(20)), Status.TIME_LIMIT),
          new Hostile("loop { fork }", TIGHT, Status.REFUSED),
          new Hostile("loop { Thread.new { sleep } }", TIGHT, Status.THREAD_LIMIT),
          new Hostile("a = []; loop { a << 'x' * 4_000_000 }", TIGHT, Status.MEMORY_LIMIT),
          new Hostile("$a = Array.new(2000) { [] }", TIGHT.withObjects(1000), Status.OBJECT_LIMIT),
          new Hostile("loop { $stderr.print 'y' * 9999 }", TIGHT, Status.OUTPUT_LIMIT),
          new Hostile("File.write('/tmp/" + MARK + "', 'x' * 2_000_000)", TIGHT, Status.ERROR),
          new Hostile("a = []; loop { a << IO.pipe }", TIGHT, Status.ERROR),
          new Hostile("Process.kill(:KILL, $$)", TIGHT, Status.ERROR),
          new Hostile("def (", TIGHT, Status.SYNTAX_ERROR),
          new Hostile("sleep", TIGHT, Status.CANCELLED));

  @Test
  void mixedRunsInParallelAnswerRightlyAndLeaveNothingBehind() throws Exception {
    Jails.run("").toJson();
    Jails.GUARDED.awaitReady();
    List<ProcessHandle> processes = ProcessHandle.current().descendants().toList();
    List<String> descriptors = descriptors();
    String mounts = Files.readString(Path.of("/proc/self/mountinfo"));

    try (var sandbox = Jails.builder().pool(4).build();
        var callers = Executors.newFixedThreadPool(8)) {
      List<Callable<Object>> runs =
          IntStream.range(0, RUNS)
              .mapToObj(n -> Executors.callable(() -> runOne(sandbox, n)))
              .toList();
      for (Future<Object> run : callers.invokeAll(runs)) {
        run.get();
      }
      sandbox.awaitReady();
      assertThat(descriptors()).hasSizeGreaterThan(descriptors.size());
    }

    assertThat(ProcessHandle.current().descendants()).isSubsetOf(processes);
    Guests.await(() -> Guests.orphans().isEmpty());
    assertThat(descriptors()).isSubsetOf(descriptors);
    assertThat(Path.of("/proc/self/mountinfo")).hasContent(mounts);
    assertThat(List.of(Path.of("/tmp", MARK), Path.of(MARK))).noneMatch(Files::exists);
  }

  private static void runOne(Sandbox sandbox, int n) {
    if (n % 2 == 0) {
      String code = "File.write('" + MARK + "', gets); print File.read('" + MARK + "').to_i * 3";
      assertThat(output(sandbox.run(script(code).withStdin(n + "\n")))).isEqualTo("" + n * 3);
      return;
    }
    Hostile hostile = HOSTILE.get(n / 2 % HOSTILE.size());
    Run run =
        sandbox.start(Request.of(hostile.code()).withLimits(hostile.limits()), OutputListener.NONE);
    if (hostile.status() == Status.CANCELLED) {
      run.cancel();
    }
    Result result = run.await();
    assertThat(result.status()).as("%s: %s", hostile, result.message()).isEqualTo(hostile.status());
  }

  /** The kinds of descriptor that the sandbox opens. The JVM opens jars whenever it likes. */
  private static List<String> descriptors() throws IOException {
    var targets = new ArrayList<String>();
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      for (Path link : links.toList()) {
        try {
          targets.add(link.getFileName() + " " + Files.readSymbolicLink(link));
        } catch (NoSuchFileException closedMeanwhile) {
          // Then it is no leak.
        }
      }
    }
    return targets.stream().filter(t -> t.matches(".*(pipe:|pidfd|memfd|/status).*")).toList();
  }
}
