package dev.sandwall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * {@code sandwall serve} with its default settings, over HTTP on loopback, against cold bubblewrap.
 * Every answer is checked. Arguments choose among speed, loops, overload, soak and bulk.
 */
public final class PlaygroundBench {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final Duration LIGHT_LOAD_GAP = Duration.ofMillis(40);

  private final int port;
  private final long pid;

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private interface Worker {
    void run(int number) throws IOException, InterruptedException;
  }

  private PlaygroundBench(int port, long pid) {
    this.port = port;
    this.pid = pid;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> parts =
        List.of(arguments.length > 0 ? arguments : "speed loops overload soak bulk".split(" ", -1));
    Process server =
        new ProcessBuilder("./sandwall", "serve", "--port=0")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      String greeting = server.inputReader(UTF_8).readLine();
      int port = URI.create(greeting.substring(greeting.indexOf("http"))).getPort();
      var bench = new PlaygroundBench(port, server.pid());
      print("playground, %d cores", CORES);
      // The JIT compiler has done most of its work before anything is timed.
      bench.serve(CORES, 2000);
      for (String part : parts) {
        switch (part) {
          case "speed" -> bench.speed();
          case "loops" -> bench.loops();
          case "overload" -> bench.overload();
          case "soak" -> bench.soak();
          case "bulk" -> bench.bulk();
          default -> throw new IllegalArgumentException("there is no part named " + part);
        }
      }
    } finally {
      server.destroy();
      server.waitFor();
    }
  }

  /** The two sides take turns, so that a change in the machine's speed meets both. */
  private void speed() throws Exception {
    var ours = new ArrayList<Double>();
    var cold = new ArrayList<Double>();
    try (var client = new PlaygroundClient(port, 1)) {
      for (int i = 0; i < 300; i++) {
        Thread.sleep(LIGHT_LOAD_GAP);
        ours.add(millis(client::putsOne));
        Thread.sleep(LIGHT_LOAD_GAP);
        cold.add(millis(PlaygroundBench::coldBwrap));
      }
    }
    print(
        "puts 1, light load: %s; cold bwrap: %s; ratio %.3f (target: at most 0.125)",
        spread(ours), spread(cold), percentile(ours, 50) / percentile(cold, 50));
    for (int atOnce : List.of(CORES, 4 * CORES)) {
      ours.clear();
      cold.clear();
      for (int round = 0; round < 5; round++) {
        ours.add(serve(atOnce, 400));
        cold.add(rate(atOnce, 96, _ -> repeat(96 / atOnce, PlaygroundBench::coldBwrap)));
      }
      double served = percentile(ours, 50);
      double started = percentile(cold, 50);
      print(
          "sustained, %d at once: %.0f runs/s; cold bwrap: %.0f; ratio %.2f (target: at least 3)",
          atOnce, served, started, served / started);
    }
  }

  /** Half of the requests in flight are endless loops, which the time limit ends. */
  private void loops() throws Exception {
    for (int client : List.of(1, 2)) {
      var times = new ArrayList<Double>();
      long end = System.nanoTime() + Duration.ofSeconds(9).toNanos();
      inParallel(
          2 * CORES,
          number -> {
            boolean loops = number % 2 == 0;
            try (var connection = new PlaygroundClient(port, loops ? 1 : client)) {
              while (System.nanoTime() < end) {
                if (loops) {
                  loopUntilKilled(connection);
                } else {
                  Thread.sleep(LIGHT_LOAD_GAP);
                  double took = millis(connection::putsOne);
                  synchronized (times) {
                    times.add(took);
                  }
                }
              }
            }
          });
      print(
          "puts 1 beside %d endless loops of %s client: %s",
          CORES, client == 1 ? "the same" : "another", spread(times));
    }
  }

  /** Ten times the default runners, spare runners and queue, all sent before any is read. */
  private void overload() throws Exception {
    int count = 10 * (6 * CORES + 64);
    var clients = new ArrayList<PlaygroundClient>();
    for (int i = 0; i < count; i++) {
      clients.add(new PlaygroundClient(port, 1 + i % 100));
    }
    for (int i = 0; i < count; i++) {
      clients.get(i).send("sleep 0.5; puts " + i);
    }
    int refused = 0;
    for (int i = 0; i < count; i++) {
      try (var client = clients.get(i)) {
        String response = client.receive();
        if (response.matches("(?s)HTTP/1.1 (429|503).*Retry-After: .*")) {
          refused++;
        } else {
          PlaygroundClient.requirePrinted(response, i);
        }
      }
    }
    print(
        "%d requests at once: %d answered rightly, %d refused cleanly; then %.0f runs/s",
        count, count - refused, refused, serve(CORES, 400));
  }

  private void soak() throws Exception {
    var resident = new ArrayList<Long>();
    for (int i = 0; i < 10; i++) {
      inParallel(4, _ -> repeat(500, this::putsOnANewConnection));
      resident.add(mebibytes("VmRSS"));
    }
    print(
        "resident MiB after each 2,000 of 20,000 runs: %s; peak %d (target: flat, under 300)",
        resident, mebibytes("VmHWM"));
  }

  /** A queue's worth of requests of nearly the largest size, which print as much again. */
  private void bulk() throws Exception {
    String text = "x".repeat(1_000_000);
    int atOnce = 64;
    double rate =
        rate(
            atOnce,
            5 * atOnce,
            _ -> {
              try (var client = new PlaygroundClient(port, 1)) {
                for (int i = 0; i < 5; i++) {
                  client.send("print '" + text + "'");
                  if (!client.receive().contains("\"stdout\":\"" + text + "\"")) {
                    throw new IllegalStateException("the output did not come back whole");
                  }
                }
              }
            });
    print(
        "1 MB in and out, %d at once: %.0f runs/s; peak %d MiB resident",
        atOnce, rate, mebibytes("VmHWM"));
  }

  /** Runs a second. */
  private double serve(int atOnce, int runs) throws Exception {
    return rate(
        atOnce,
        runs,
        _ -> {
          try (var client = new PlaygroundClient(port, 1)) {
            repeat(runs / atOnce, client::putsOne);
          }
        });
  }

  private void putsOnANewConnection() throws IOException {
    try (var client = new PlaygroundClient(port, 1)) {
      client.putsOne();
    }
  }

  private long mebibytes(String field) throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*" + field + ":\\s*(\\d+).*", "$1")) / 1024;
  }

  private static void loopUntilKilled(PlaygroundClient client) throws IOException {
    client.send("loop {}");
    String response = client.receive();
    if (!response.contains("\"status\":\"time_limit\"")) {
      throw new IllegalStateException("expected a time limit but got " + response);
    }
  }

  private static void coldBwrap() throws IOException, InterruptedException {
    Process ruby =
        new ProcessBuilder("bwrap", "--unshare-all", "--ro-bind", "/", "/", "ruby", "-e", "puts 1")
            .start();
    String output = new String(ruby.getInputStream().readAllBytes(), UTF_8);
    if (ruby.waitFor() != 0 || !output.equals("1\n")) {
      throw new IllegalStateException("bwrap printed " + output);
    }
  }

  /** Each worker does {@code runs / atOnce} of the runs. */
  private static double rate(int atOnce, int runs, Worker worker) throws Exception {
    int done = runs - runs % atOnce;
    long start = System.nanoTime();
    inParallel(atOnce, worker);
    return done * 1e9 / (System.nanoTime() - start);
  }

  private static void inParallel(int count, Worker worker) throws Exception {
    List<Callable<Integer>> tasks =
        IntStream.range(0, count)
            .<Callable<Integer>>mapToObj(
                number ->
                    () -> {
                      worker.run(number);
                      return number;
                    })
            .toList();
    try (var threads = Executors.newFixedThreadPool(count)) {
      for (Future<Integer> task : threads.invokeAll(tasks)) {
        task.get();
      }
    }
  }

  private static void repeat(int times, Work work) throws IOException, InterruptedException {
    for (int i = 0; i < times; i++) {
      work.run();
    }
  }

  private static double millis(Work work) throws IOException, InterruptedException {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  private static double percentile(List<Double> samples, int percent) {
    return samples.stream().sorted().toList().get(samples.size() * percent / 100);
  }

  private static String spread(List<Double> millis) {
    return String.format(
        Locale.ROOT, "median %.1f ms, p99 %.1f", percentile(millis, 50), percentile(millis, 99));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
