package dev.sandwall.bench;

import static dev.sandwall.bench.RubyTiming.CORES;
import static dev.sandwall.bench.RubyTiming.coldRate;
import static dev.sandwall.bench.RubyTiming.inParallel;
import static dev.sandwall.bench.RubyTiming.median;
import static dev.sandwall.bench.RubyTiming.millis;
import static dev.sandwall.bench.RubyTiming.percentile;
import static dev.sandwall.bench.RubyTiming.rate;
import static dev.sandwall.bench.RubyTiming.repeat;
import static dev.sandwall.bench.RubyTiming.row;
import static dev.sandwall.bench.RubyTiming.table;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * {@code sandwall serve} with its default settings, over HTTP on loopback, against cold bubblewrap.
 * Every answer is checked. The runs that show flat memory also warm the JVM and give the rates.
 */
public final class PlaygroundBench {
  private static final int SOAK_RUNS = 20_000;
  private static final int WARM_UP_RUNS = 2000;
  private static final int ROUND_RUNS = 1000;
  private static final Duration LIGHT_LOAD_GAP = Duration.ofMillis(40);

  private final int port;
  private final long pid;

  /** Runs a second at one concurrency, round by round. */
  private record Rates(int atOnce, List<Double> served, List<Double> cold) {
    Rates(int atOnce) {
      this(atOnce, new ArrayList<>(), new ArrayList<>());
    }
  }

  private PlaygroundBench(int port, long pid) {
    this.port = port;
    this.pid = pid;
  }

  public static void main(String[] arguments) throws Exception {
    Process server =
        new ProcessBuilder("./sandwall", "serve", "--port=0")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      String greeting = server.inputReader(UTF_8).readLine();
      int port = URI.create(greeting.substring(greeting.indexOf("http"))).getPort();
      new PlaygroundBench(port, server.pid()).measure();
    } finally {
      server.destroy();
      server.waitFor();
    }
  }

  private void measure() throws Exception {
    System.out.printf("%nThe playground: %d cores, %,d runs first%n", CORES, SOAK_RUNS);
    List<Rates> sustained = List.of(new Rates(CORES), new Rates(4 * CORES));
    List<Long> resident = soak(sustained);

    table("Work", "Playground", "Cold", "Ratio", "Target");
    lightLoad();
    for (Rates rates : sustained) {
      double served = median(rates.served);
      double cold = median(rates.cold);
      row(
          "Sustained `puts 1`, %d at once | %.0f runs/s | %.0f runs/s | %.1f | at least 3",
          rates.atOnce, served, cold, served / cold);
    }

    table("Work", "Result");
    row(
        "`puts 1` while half of the requests in flight are endless loops, one a core: median (p99)"
            + " | %s for the looping client itself, %s for another",
        besideLoops(1), besideLoops(2));
    overload();
    row(
        "The server's resident memory over %,d runs, guests aside | %d MiB after %,d, %d MiB at the"
            + " end and %d MiB at most; the target is flat and under 300",
        SOAK_RUNS,
        resident.getFirst(),
        WARM_UP_RUNS,
        resident.getLast(),
        Collections.max(resident));
    bulk();
  }

  /** Returns the server's resident MiB after each round. Cold bubblewrap takes turns with it. */
  private List<Long> soak(List<Rates> sustained) throws Exception {
    var resident = new ArrayList<Long>();
    rate(CORES, WARM_UP_RUNS, this::putsOnANewConnection);
    resident.add(mebibytes("VmRSS"));
    for (int runs = WARM_UP_RUNS; runs < SOAK_RUNS; runs += 3 * ROUND_RUNS) {
      for (Rates rates : sustained) {
        rates.served.add(serve(rates.atOnce, ROUND_RUNS));
        rates.cold.add(coldRate(rates.atOnce));
      }
      rate(2 * CORES, ROUND_RUNS, this::putsOnANewConnection);
      resident.add(mebibytes("VmRSS"));
    }
    return resident;
  }

  private void lightLoad() throws Exception {
    var ours = new ArrayList<Double>();
    var cold = new ArrayList<Double>();
    try (var client = new PlaygroundClient(port, 1)) {
      for (int i = 0; i < 200; i++) {
        ours.add(millis(client::putsOne));
        Thread.sleep(LIGHT_LOAD_GAP);
        cold.add(millis(RubyTiming::coldBwrap));
      }
    }
    row(
        "`puts 1` at light load: median (p99) | %s | %s | %.3f | at most 0.125",
        spread(ours), spread(cold), median(ours) / median(cold));
  }

  /** The loops are client 1's, and last as long as the time limit. */
  private String besideLoops(int client) throws Exception {
    List<Double> times = Collections.synchronizedList(new ArrayList<>());
    long end = System.nanoTime() + Duration.ofMillis(4900).toNanos();
    inParallel(
        2 * CORES,
        number -> {
          if (number % 2 == 0) {
            loopUntilKilled();
            return;
          }
          try (var connection = new PlaygroundClient(port, client)) {
            while (System.nanoTime() < end) {
              Thread.sleep(LIGHT_LOAD_GAP);
              times.add(millis(connection::putsOne));
            }
          }
        });
    return spread(times);
  }

  /** Ten times the default runners, spare runners and queue, all sent before any is read. */
  private void overload() throws Exception {
    int places = 6 * CORES + 64;
    int count = 10 * places;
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
    row(
        "%d requests at once from 100 addresses, ten times the %d places | %d answered rightly, %d"
            + " refused with `Retry-After`; then %.0f runs/s",
        count, places, count - refused, refused, serve(CORES, 200));
  }

  /** A queue's worth of requests of nearly the largest size, which print as much again. */
  private void bulk() throws Exception {
    String text = "x".repeat(1_000_000);
    int atOnce = 64;
    double rate =
        rate(
            atOnce,
            5 * atOnce,
            () -> {
              try (var client = new PlaygroundClient(port, 1)) {
                client.send("print '" + text + "'");
                if (!client.receive().contains("\"stdout\":\"" + text + "\"")) {
                  throw new IllegalStateException("the output did not come back whole");
                }
              }
            });
    row(
        "%d requests at once, each 1 MB in and 1 MB out | %.0f runs/s, at a peak of %d MiB",
        atOnce, rate, mebibytes("VmHWM"));
  }

  /** Runs a second, on connections that stay open. */
  private double serve(int atOnce, int runs) throws Exception {
    int share = Math.ceilDiv(runs, atOnce);
    return share
        * rate(
            atOnce,
            atOnce,
            () -> {
              try (var client = new PlaygroundClient(port, 1)) {
                repeat(share, client::putsOne);
              }
            });
  }

  private void putsOnANewConnection() throws IOException {
    try (var client = new PlaygroundClient(port, 1)) {
      client.putsOne();
    }
  }

  private void loopUntilKilled() throws IOException {
    try (var client = new PlaygroundClient(port, 1)) {
      client.send("loop {}");
      String response = client.receive();
      if (!response.contains("\"status\":\"time_limit\"")) {
        throw new IllegalStateException("expected a time limit but got " + response);
      }
    }
  }

  private long mebibytes(String field) throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*" + field + ":\\s*(\\d+).*", "$1")) / 1024;
  }

  private static String spread(List<Double> millis) {
    return String.format(Locale.ROOT, "%.1f ms (%.0f)", median(millis), percentile(millis, 99));
  }
}
