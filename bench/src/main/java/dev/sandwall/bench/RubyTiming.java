package dev.sandwall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What the benchmarks of the sandbox and the playground share: clocks, the baseline and tables. */
final class RubyTiming {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  interface Work {
    void run() throws Exception;
  }

  interface Worker {
    void run(int number) throws Exception;
  }

  private RubyTiming() {}

  static void coldBwrap() throws IOException, InterruptedException {
    expect(output("bwrap", "--unshare-all", "--ro-bind", "/", "/", "ruby", "-e", "puts 1"), "1\n");
  }

  static double coldRate(int atOnce) throws Exception {
    return rate(atOnce, Math.max(64, 8 * atOnce), RubyTiming::coldBwrap);
  }

  /** Runs a second. */
  static double rate(int atOnce, int runs, Work work) throws Exception {
    int share = Math.ceilDiv(runs, atOnce);
    return share * atOnce * 1000 / millis(() -> inParallel(atOnce, _ -> repeat(share, work)));
  }

  static void inParallel(int count, Worker worker) throws Exception {
    try (var threads = Executors.newFixedThreadPool(count)) {
      var tasks = new ArrayList<Future<Integer>>();
      for (int i = 0; i < count; i++) {
        int number = i;
        tasks.add(
            threads.submit(
                () -> {
                  worker.run(number);
                  return number;
                }));
      }
      for (Future<Integer> task : tasks) {
        task.get();
      }
    }
  }

  static void repeat(int times, Work work) throws Exception {
    for (int i = 0; i < times; i++) {
      work.run();
    }
  }

  static double millis(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  static double percentile(List<Double> samples, int percent) {
    return samples.stream().sorted().toList().get(samples.size() * percent / 100);
  }

  static double median(List<Double> samples) {
    return percentile(samples, 50);
  }

  static String output(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(List.of(command) + " failed: " + output);
    }
    return output;
  }

  static void expect(Object actual, Object expected) {
    if (!actual.equals(expected)) {
      throw new IllegalStateException("expected " + expected + " but got " + actual);
    }
  }

  /** Starts a table in Markdown, as the manual shows it. */
  static void table(String... headings) {
    System.out.println(
        "\n| " + String.join(" | ", headings) + " |\n|" + "---|".repeat(headings.length));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static void row(String cells, Object... values) {
    System.out.println("| " + String.format(Locale.ROOT, cells, values) + " |");
  }
}
