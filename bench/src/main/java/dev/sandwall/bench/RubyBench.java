package dev.sandwall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** The Ruby sandbox against plain Ruby and plain bubblewrap. Every run's answer is checked. */
public final class RubyBench {
  private static final List<String> COLD_BWRAP =
      List.of("bwrap", "--unshare-all", "--ro-bind", "/", "/", "ruby", "-e", "puts 1");
  private static final Request PUTS = Request.of("puts 1");
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final Sandbox sandbox;

  private RubyBench(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  public static void main(String[] arguments) throws IOException {
    List<String> parts = List.of(arguments);
    try (var sandbox = Sandbox.builder().pool(2 * CORES).build()) {
      var bench = new RubyBench(sandbox);
      System.out.printf("Ruby %s, %d cores%n", sandbox.rubyVersion(), CORES);
      // The JIT compiler is done before anything is timed.
      rate(2500, bench::puts);
      if (parts.isEmpty() || parts.contains("runs")) {
        bench.latency();
        bench.throughput();
      }
      if (parts.isEmpty() || parts.contains("programs")) {
        for (String name : List.of("arithmetic", "garbage", "survivors", "lines")) {
          bench.program(name);
        }
      }
      if (parts.isEmpty() || parts.contains("kill")) {
        bench.kill();
      }
      if (parts.isEmpty() || parts.contains("command")) {
        command();
      }
    }
  }

  private void latency() {
    double[] medians =
        medians(
            100,
            () -> {
              sandbox.awaitReady();
              return millis(this::puts);
            },
            () -> {
              sandbox.awaitReady();
              return millis(RubyBench::coldBwrap);
            });
    report("puts 1, pool ready", medians, "ms", "cold bwrap", "at most 0.10");
  }

  private void throughput() {
    double[] medians =
        medians(7, () -> rate(300, this::puts), () -> rate(80, RubyBench::coldBwrap));
    report("sustained, " + CORES + " at once", medians, "runs/s", "cold bwrap", "at least 3");
  }

  // Both sides time themselves, so that plain Ruby's slower start cannot hide an overhead.
  private void program(String name) throws IOException {
    String code;
    try (InputStream file = RubyBench.class.getResourceAsStream("ruby/" + name + ".rb")) {
      code =
          new String(Objects.requireNonNull(file).readAllBytes(), UTF_8)
              .replaceFirst("\n", "\nSTART = Time.now\n")
              .concat("puts (Time.now - START) * 1000\n");
    }
    Request request = Request.of(code).withLimits(Limits.DEFAULT.withTime(Duration.ofMinutes(1)));
    List<String> plain = List.of("ruby", "-e", code);
    String answer = withoutLastLine(output(plain));
    double[] medians =
        medians(
            7,
            () -> {
              sandbox.awaitReady();
              return selfTimed(sandbox.run(request).stdout(), answer);
            },
            () -> {
              sandbox.awaitReady();
              return selfTimed(output(plain), answer);
            });
    report(
        name + ".rb", medians, "ms", "plain ruby", name.equals("lines") ? "none" : "at most 1.10");
  }

  private void kill() {
    Duration limit = Duration.ofMillis(200);
    for (String code : List.of("loop {}", "held = 'x' * 200_000_000; loop {}")) {
      Request request = Request.of(code).withLimits(Limits.DEFAULT.withTime(limit));
      double worst = 0;
      for (int i = 0; i < 15; i++) {
        sandbox.awaitReady();
        double took = millis(() -> expect(sandbox.run(request).status(), Status.TIME_LIMIT));
        worst = Math.max(worst, took - limit.toMillis());
      }
      System.out.printf(
          Locale.ROOT, "time limit to death, %s: worst %.1f ms (target 50)%n", code, worst);
    }
  }

  private static void command() {
    List<String> ruby = List.of("./sandwall", "ruby", "-e", "puts 1");
    List<String> firewall = List.of("./sandwall", "test", "examples/quickstart.yaml");
    double[] medians =
        medians(
            21,
            () -> millis(() -> expect(output(ruby), "1\n")),
            () -> millis(() -> output(firewall)));
    report("sandwall ruby, cold", medians, "ms", "firewall quick start", "at most 1");
  }

  private void puts() {
    Result result = sandbox.run(PUTS);
    expect(result.status() + " " + result.stdout(), "OK 1\n");
  }

  private static void coldBwrap() {
    expect(output(COLD_BWRAP), "1\n");
  }

  /** The two take turns, so that a change in the machine's speed meets both. */
  private static double[] medians(int rounds, DoubleSupplier ours, DoubleSupplier baseline) {
    double[][] samples = new double[2][rounds];
    for (int i = 0; i < rounds; i++) {
      samples[0][i] = ours.getAsDouble();
      samples[1][i] = baseline.getAsDouble();
    }
    Arrays.stream(samples).forEach(Arrays::sort);
    return new double[] {samples[0][rounds / 2], samples[1][rounds / 2]};
  }

  private static double rate(int runs, Runnable run) {
    int each = Math.ceilDiv(runs, CORES);
    Runnable share = () -> IntStream.range(0, each).forEach(_ -> run.run());
    long start = System.nanoTime();
    IntStream.range(0, CORES)
        .mapToObj(_ -> CompletableFuture.runAsync(share, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return each * CORES * 1e9 / (System.nanoTime() - start);
  }

  private static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  private static double selfTimed(String output, String answer) {
    expect(withoutLastLine(output), answer);
    return Double.parseDouble(output.substring(answer.length()));
  }

  private static String withoutLastLine(String output) {
    return output.substring(0, output.lastIndexOf('\n', output.length() - 2) + 1);
  }

  private static String output(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new IllegalStateException(command + " failed: " + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void expect(Object actual, Object expected) {
    if (!actual.equals(expected)) {
      throw new IllegalStateException("expected " + expected + " but got " + actual);
    }
  }

  private static void report(String work, double[] pair, String unit, String base, String target) {
    System.out.printf(
        Locale.ROOT,
        "%s: %.1f %s; %s: %.1f; ratio %.3f (target: %s)%n",
        work,
        pair[0],
        unit,
        base,
        pair[1],
        pair[0] / pair[1],
        target);
  }
}
