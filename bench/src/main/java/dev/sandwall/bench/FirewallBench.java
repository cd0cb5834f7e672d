package dev.sandwall.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times "sandwall test", cold, in turn with its baselines. The argument is the floor's program. */
public final class FirewallBench {
  private static final List<String> QUICK_START = test(Path.of("examples/quickstart.yaml"));
  private static final List<String> SCAPY = List.of("/usr/bin/python3", "-c", "import scapy.all");
  private static final int PORTS = 60_000;

  private final Path folder;
  private final @Nullable String floor;

  private FirewallBench(Path folder, @Nullable String floor) {
    this.folder = folder;
    this.floor = floor;
  }

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createTempDirectory("sandwall-bench");
    try {
      new FirewallBench(folder, arguments.length == 0 ? null : arguments[0]).run();
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private void run() throws IOException {
    System.out.println("| Work | Sandwall | Peak memory | Baseline | Ratio | Target |");
    System.out.println("|---|---|---|---|---|---|");
    compare("The quick start", 15, QUICK_START, "`import scapy.all`", SCAPY, "1");
    List<String> scenarios = test(Path.of("firewall/src/test/resources/suites/scenarios.yaml"));
    compare("28 scenarios", 9, scenarios, "the quick start", QUICK_START, "4");

    List<String> thousand = test(manyTests(1_000));
    againstFloor("1,000 tests, two packets each", thousand, 1_000, 2);
    compare("10,000 tests", 1, test(manyTests(10_000)), "1,000 tests", thousand, "10");

    compare(
        "1,000 stateful tests, a connection each",
        3,
        test(manyConnections(1_000)),
        "1,000 tests",
        thousand,
        "");

    List<String> sweep = test(sweep(1));
    againstFloor("One test, 60,000 ports", sweep, 1, PORTS);
    compare("One test, 600,000 packets", 3, test(sweep(10)), "60,000", sweep, "10");

    Path rules = manyRules(10_000);
    List<String> tenThousand = test(suiteFor(rules));
    compare(
        "A file of 10,000 rules",
        5,
        tenThousand,
        "`nft -f`",
        isolated("/usr/sbin/nft", "-f", rules.toString()),
        "");
    compare(
        "A file of 100,000 rules",
        1,
        test(suiteFor(manyRules(100_000))),
        "10,000",
        tenThousand,
        "10");
  }

  private void againstFloor(String work, List<String> ours, int tests, int packets) {
    if (floor == null) {
      row(work, WholeProcess.medians(5, List.of(ours)).getFirst(), "no FLOOR given", "", "2.5");
    } else {
      compare(
          work,
          5,
          ours,
          "the floor",
          isolated(floor, String.valueOf(tests), String.valueOf(packets)),
          "2.5");
    }
  }

  private static void compare(
      String work,
      int rounds,
      List<String> ours,
      String name,
      List<String> baseline,
      String target) {
    List<WholeProcess> pair = WholeProcess.medians(rounds, List.of(ours, baseline));
    double base = pair.getLast().millis();
    row(
        work,
        pair.getFirst(),
        String.format(Locale.ROOT, "%s, %,.0f ms", name, base),
        String.format(Locale.ROOT, "%.2f", pair.getFirst().millis() / base),
        target);
  }

  private static void row(
      String work, WholeProcess ours, String baseline, String ratio, String target) {
    System.out.println(
        String.format(
            Locale.ROOT,
            "| %s | %,.0f ms | %.0f MiB | %s | %s | %s |",
            work,
            ours.millis(),
            ours.mebibytes(),
            baseline,
            ratio,
            target));
  }

  private Path manyTests(int count) throws IOException {
    var suite = new StringBuilder("tests:\n");
    for (int port = 1; port <= count; port++) {
      suite.append(
          """
          - name: port %1$d
            rules: |
              table inet filter {
                chain input { type filter hook input priority 0; policy drop; tcp dport %1$d accept; }
              }
            packets:
              - {dst_port: %1$d, expected_verdict: ACCEPT}
              - {dst_port: %2$d, expected_verdict: DROP}
          """
              .formatted(port, port + 1));
    }
    return Files.writeString(folder.resolve("tests-" + count + ".yaml"), suite);
  }

  private Path manyConnections(int count) throws IOException {
    return Files.writeString(
        folder.resolve("connections.yaml"),
        """
        rules: |
          table inet filter {
            chain input {
              type filter hook input priority 0; policy drop;
              ct state established accept; tcp dport 80 accept;
            }
          }
        tests:
        """
            + "- steps: [{connect: {expected_result: connected}}]\n".repeat(count));
  }

  private Path sweep(int times) throws IOException {
    return Files.writeString(
        folder.resolve("sweep-" + times + ".yaml"),
        """
        tests:
        - rules: |
            table inet filter {
              chain input { type filter hook input priority 0; policy drop; tcp dport 80 accept; }
            }
          steps:
            - packet: {dst_port: "1000-%d", count: %d, expected_verdict: DROP}
        """
            .formatted(999 + PORTS, times));
  }

  private Path manyRules(int count) throws IOException {
    var rules =
        new StringBuilder(
            "table inet filter {\nchain input {\ntype filter hook input priority 0; policy drop;\n");
    for (int i = 0; i < count; i++) {
      rules.append(
          "ip saddr 172.%d.%d.%d tcp dport 22 accept\n"
              .formatted(16 + (i >> 16), i >> 8 & 255, i & 255));
    }
    return Files.writeString(folder.resolve("rules-" + count + ".nft"), rules + "}\n}\n");
  }

  private Path suiteFor(Path rules) throws IOException {
    return Files.writeString(
        folder.resolve(rules.getFileName() + ".yaml"),
        """
        tests:
        - rules_file: %s
          packets:
            - {src_ip: 172.16.39.15, dst_port: 22, expected_rule: "172.16.39.15"}
            - {dst_port: 22, expected_verdict: DROP}
        """
            .formatted(rules.getFileName()));
  }

  private static List<String> test(Path suite) {
    return List.of("./sandwall", "test", suite.toString());
  }

  private static List<String> isolated(String... command) {
    return Stream.concat(Stream.of("unshare", "--net"), Stream.of(command)).toList();
  }
}
