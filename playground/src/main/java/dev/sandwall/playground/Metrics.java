package dev.sandwall.playground;

import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** Counters, in Prometheus's text format. No label holds anything that a client wrote. */
final class Metrics {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final double[] BUCKETS = {0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30};

  private final Map<String, Long> runs = new TreeMap<>();
  private final Map<String, Long> refusals = new TreeMap<>();
  private final Histogram runTimes = new Histogram();
  private final Histogram queueTimes = new Histogram();
  private final List<Gauge> gauges = new ArrayList<>();

  private record Gauge(String name, String help, LongSupplier value) {}

  Metrics() {
    // A series that appears only at its first event hides that event from rate().
    for (Status status : Status.values()) {
      runs.put(status.label(), 0L);
    }
    List.of("413", "429", "503").forEach(code -> refusals.put(code, 0L));
  }

  synchronized void gauge(String name, String help, LongSupplier value) {
    gauges.add(new Gauge(name, help, value));
  }

  synchronized void ran(Result result, long queuedNanos) {
    runs.merge(result.status().label(), 1L, Long::sum);
    runTimes.add(result.usage().wallMillis() / 1e3);
    queueTimes.add(queuedNanos / 1e9);
  }

  synchronized void refused(Refusal refusal) {
    refusals.merge(Integer.toString(refusal.status().getCode()), 1L, Long::sum);
  }

  synchronized String text() {
    var lines = new ArrayList<String>();
    counter(lines, "sandwall_runs_total", "Runs, by how they ended.", "status", runs);
    counter(lines, "sandwall_refusals_total", "Requests turned away.", "code", refusals);
    runTimes.write(lines, "sandwall_run_seconds", "Wall time of scripts.");
    queueTimes.write(lines, "sandwall_queue_seconds", "Time that runs waited for a runner.");
    for (Gauge gauge : gauges) {
      heading(lines, gauge.name(), gauge.help(), "gauge");
      lines.add(gauge.name() + " " + gauge.value().getAsLong());
    }
    return String.join("\n", lines) + "\n";
  }

  private static void counter(
      List<String> lines, String name, String help, String label, Map<String, Long> counts) {
    heading(lines, name, help, "counter");
    counts.forEach(
        (value, count) -> lines.add(name + "{" + label + "=\"" + value + "\"} " + count));
  }

  private static void heading(List<String> lines, String name, String help, String type) {
    lines.add("# HELP " + name + " " + help);
    lines.add("# TYPE " + name + " " + type);
  }

  private static final class Histogram {
    private final long[] atMost = new long[BUCKETS.length];
    private long count;
    private double sum;

    void add(double seconds) {
      for (int i = 0; i < BUCKETS.length; i++) {
        atMost[i] += seconds <= BUCKETS[i] ? 1 : 0;
      }
      count++;
      sum += seconds;
    }

    void write(List<String> lines, String name, String help) {
      heading(lines, name, help, "histogram");
      for (int i = 0; i < BUCKETS.length; i++) {
        lines.add(name + "_bucket{le=\"" + BUCKETS[i] + "\"} " + atMost[i]);
      }
      lines.add(name + "_bucket{le=\"+Inf\"} " + count);
      lines.add(name + "_sum " + sum);
      lines.add(name + "_count " + count);
    }
  }
}
