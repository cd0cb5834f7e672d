package dev.sandwall.bench;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Packet;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Times the Java API in a warm JVM, idle and with every processor busy. */
public final class LibraryBench {
  private static final int CYCLES = 3_000;
  private static final Rules RULES =
      Rules.of(
          "table inet t { chain input { type filter hook input priority 0; tcp dport 22 drop; }; }");
  private static final Packet DATAGRAM = Packet.udp(53).from(Topology.FIREWALL);

  private LibraryBench() {}

  public static void main(String[] arguments) {
    System.out.println("| Java API, warm | Median | 99th percentile | Wrong | Target |");
    System.out.println("|---|---|---|---|---|");
    try (var lab = Lab.start(Topology.simple())) {
      lab.load(RULES);
      BooleanSupplier captureCycle =
          () -> {
            try (var capture = lab.capture("veth-nse")) {
              lab.send(DATAGRAM);
              return capture.stop().frames() == 1;
            }
          };
      measure("A capture cycle", "5 ms", captureCycle);
      whileBusy(() -> measure("The same, every processor busy", "none wrong", captureCycle));
      measure("One packet", "", () -> lab.send(Packet.tcp(22)).decidedBy() != null);
      measure(
          "A connection", "", () -> lab.connect(Connection.tcp(80)).result() == Result.CONNECTED);
      measure(
          "A blocked connection",
          "",
          () -> lab.connect(Connection.tcp(22)).result() == Result.BLOCKED);
    }
    measure(
        "A lab: start, load, one packet, close",
        "",
        () -> {
          try (var lab = Lab.start(Topology.simple())) {
            lab.load(RULES);
            return lab.send(Packet.tcp(22)).decidedBy() != null;
          }
        });
  }

  private static void measure(String work, String target, BooleanSupplier isRight) {
    double[] millis = new double[CYCLES];
    int wrong = 0;
    for (int i = -CYCLES / 10; i < CYCLES; i++) {
      long start = System.nanoTime();
      wrong += isRight.getAsBoolean() ? 0 : 1;
      millis[Math.max(i, 0)] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    System.out.printf(
        Locale.ROOT,
        "| %s | %.2f ms | %.2f ms | %d of %,d | %s |%n",
        work,
        millis[CYCLES / 2],
        millis[CYCLES * 99 / 100],
        wrong,
        CYCLES,
        target);
  }

  private static void whileBusy(Runnable work) {
    var done = new AtomicBoolean();
    for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
      Thread.ofPlatform()
          .daemon()
          .start(
              () -> {
                while (!done.get()) {
                  Thread.onSpinWait();
                }
              });
    }
    try {
      work.run();
    } finally {
      done.set(true);
    }
  }
}
