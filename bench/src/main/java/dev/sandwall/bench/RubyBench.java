package dev.sandwall.bench;

import static dev.sandwall.bench.RubyTiming.CORES;
import static dev.sandwall.bench.RubyTiming.coldRate;
import static dev.sandwall.bench.RubyTiming.expect;
import static dev.sandwall.bench.RubyTiming.median;
import static dev.sandwall.bench.RubyTiming.millis;
import static dev.sandwall.bench.RubyTiming.output;
import static dev.sandwall.bench.RubyTiming.rate;
import static dev.sandwall.bench.RubyTiming.row;
import static dev.sandwall.bench.RubyTiming.table;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.Status;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/**
 * The Ruby sandbox against plain Ruby and plain bubblewrap. Every run's answer is checked.
 * Arguments choose among runs, programs, kill and command.
 */
public final class RubyBench {
  private static final Request PUTS = Request.of("puts 1");
  private static final int WARM_UP_RUNS = 1500;

  private final Sandbox sandbox;

  private record Medians(double ours, double baseline) {
    double ratio() {
      return ours / baseline;
    }
  }

  private RubyBench(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  public static void main(String[] arguments) throws Exception {
    try (var sandbox = Sandbox.builder().pool(2 * CORES).build()) {
      var bench = new RubyBench(sandbox);
      System.out.printf("%nThe sandbox: Ruby %s, %d cores%n", sandbox.rubyVersion(), CORES);
      table("Work", "Sandbox", "Baseline", "Ratio", "Target");
      for (String part :
          arguments.length > 0
              ? List.of(arguments)
              : List.of("runs", "programs", "kill", "command")) {
        switch (part) {
          case "runs" -> bench.runs();
          case "programs" -> bench.programs();
          case "kill" -> bench.kill();
          case "command" -> bench.command();
          default -> throw new IllegalArgumentException("there is no part named " + part);
        }
      }
    }
  }

  private void runs() throws Exception {
    rate(CORES, WARM_UP_RUNS, this::puts);
    Medians latency = inTurns(61, () -> millis(this::puts), () -> millis(RubyTiming::coldBwrap));
    row(
        "`puts 1` through the API, pool ready | %.1f ms | cold bubblewrap, %.0f ms | %.2f | at most 0.10",
        latency.ours, latency.baseline, latency.ratio());
    Medians rates = inTurns(5, () -> rate(CORES, 150 * CORES, this::puts), () -> coldRate(CORES));
    row(
        "Sustained `puts 1`, %d at once | %.0f runs/s | cold bubblewrap, %.0f runs/s | %.1f | at least 3",
        CORES, rates.ours, rates.baseline, rates.ratio());
  }

  private void programs() throws Exception {
    program("Arithmetic and calls", "arithmetic", "", "at most 1.10");
    program("Short-lived objects", "garbage", "", "at most 1.10");
    program("Garbage beside 1.5 million live objects", "survivors", "", "at most 1.10");
    program("100,000 lines of output", "lines", "", "none");
    program("The same, both with `$stdout.sync` on", "lines", "$stdout.sync = true", "none");
    program("The same, both with `$stdout.sync` off", "lines", "$stdout.sync = false", "none");
  }

  // Both sides time themselves, so that plain Ruby's slower start cannot hide an overhead.
  private void program(String work, String name, String first, String target) throws Exception {
    String code;
    try (InputStream file = RubyBench.class.getResourceAsStream("ruby/" + name + ".rb")) {
      code =
          new String(Objects.requireNonNull(file).readAllBytes(), UTF_8)
              .replace("literal: true\n", "literal: true\n" + first + "\nSTART = Time.now\n")
              .concat("puts (Time.now - START) * 1000\n");
    }
    Request request = Request.of(code).withLimits(Limits.DEFAULT.withTime(Duration.ofMinutes(1)));
    String answer = withoutLastLine(output("ruby", "-e", code));
    Medians times =
        inTurns(
            5,
            () -> selfTimed(sandbox.run(request).stdout(), answer),
            () -> selfTimed(output("ruby", "-e", code), answer));
    row(
        "%s | %,.0f ms | plain Ruby, %,.0f ms | %.2f | %s",
        work, times.ours, times.baseline, times.ratio(), target);
  }

  private void kill() throws Exception {
    row(
        "Time limit to death, worst of 15 | %.0f ms; %.0f ms holding 200 MB | | | 50 ms",
        worstKill("loop {}"), worstKill("held = 'x' * 200_000_000; loop {}"));
  }

  private double worstKill(String code) throws Exception {
    Duration limit = Duration.ofMillis(200);
    Request request = Request.of(code).withLimits(Limits.DEFAULT.withTime(limit));
    double worst = 0;
    for (int i = 0; i < 15; i++) {
      sandbox.awaitReady();
      double took = millis(() -> expect(sandbox.run(request).status(), Status.TIME_LIMIT));
      worst = Math.max(worst, took - limit.toMillis());
    }
    return worst;
  }

  private void command() throws Exception {
    Medians times =
        inTurns(
            15,
            () -> millis(() -> expect(output("./sandwall", "ruby", "-e", "puts 1"), "1\n")),
            () -> millis(() -> output("./sandwall", "test", "examples/quickstart.yaml")));
    row(
        "`sandwall ruby -e 'puts 1'`, cold | %.0f ms | the firewall quick start, %.0f ms | %.2f | at most 1",
        times.ours, times.baseline, times.ratio());
  }

  private void puts() {
    Result result = sandbox.run(PUTS);
    expect(result.status() + " " + result.stdout(), "OK 1\n");
  }

  /** The two take turns, so that a change in the machine's speed meets both. */
  private Medians inTurns(int rounds, Callable<Double> ours, Callable<Double> baseline)
      throws Exception {
    var ourSamples = new ArrayList<Double>();
    var baselineSamples = new ArrayList<Double>();
    for (int i = 0; i < rounds; i++) {
      sandbox.awaitReady();
      ourSamples.add(ours.call());
      sandbox.awaitReady();
      baselineSamples.add(baseline.call());
    }
    return new Medians(median(ourSamples), median(baselineSamples));
  }

  private static double selfTimed(String output, String answer) {
    expect(withoutLastLine(output), answer);
    return Double.parseDouble(output.substring(answer.length()));
  }

  private static String withoutLastLine(String output) {
    return output.substring(0, output.lastIndexOf('\n', output.length() - 2) + 1);
  }
}
