package dev.sandwall.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Times map and diff as whole processes against the quick start. The arguments are further rules
 * files to time.
 */
public final class AnalysisBench {
  private static final int SMALL = 200;
  private static final int LARGE = 5_000;
  private static final List<String> QUICK_START =
      List.of("./sandwall", "test", "examples/quickstart.yaml");

  /** How the rules of a generated ruleset look. */
  private enum Shape {
    /** An input chain in which each rule opens one port to one address. */
    LIST,
    /**
     * A forward chain of overlapping rules on different fields, the worst kind for the analysis.
     */
    MIXED
  }

  private AnalysisBench() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of("build", "bench-analysis"));
    System.out.printf("%n%-44s %8s %6s %9s %7s%n", "Analysis", "ms", "MiB", "x quick", "target");
    for (int size : List.of(SMALL, LARGE)) {
      for (Shape shape : Shape.values()) {
        String name = shape.name().toLowerCase(Locale.ROOT);
        List<String> rules = rules(shape, size);
        Path old = write(folder.resolve(name + size + ".nft"), shape, rules);
        rules.add(size / 2, "ip saddr 172.16.1.1 tcp dport 4242 accept");
        Path fresh = write(folder.resolve(name + size + "-new.nft"), shape, rules);
        compare(
            size + " rules, " + name,
            old,
            fresh,
            size == SMALL ? "5" : "100",
            size == SMALL ? 5 : 1);
      }
    }
    for (String file : arguments) {
      compare(file.replaceFirst(".*/(?=.*/)", ""), Path.of(file), Path.of(file), "", 3);
    }
  }

  private static void compare(String name, Path old, Path fresh, String target, int rounds) {
    // A diff that does not find the added rule has measured nothing.
    String diff = "./sandwall diff \"$0\" \"$1\"; test $? = " + (old.equals(fresh) ? 0 : 1);
    WholeProcess quick = WholeProcess.medians(5, List.of(QUICK_START)).getFirst();
    List<WholeProcess> runs =
        WholeProcess.medians(
            rounds,
            List.of(
                List.of("./sandwall", "map", old.toString()),
                List.of("sh", "-c", diff, old.toString(), fresh.toString())));
    print("map, " + name, runs.getFirst(), quick, target);
    print("diff, " + name, runs.getLast(), quick, target);
  }

  private static void print(String work, WholeProcess run, WholeProcess quick, String target) {
    System.out.printf(
        "%-44s %8.0f %6.0f %9.1f %7s%n",
        work, run.millis(), run.mebibytes(), run.millis() / quick.millis(), target);
  }

  private static List<String> rules(Shape shape, int size) {
    var random = new Random(size);
    var rules = new ArrayList<String>();
    while (rules.size() < size) {
      int port = 1 + random.nextInt(60_000);
      rules.add(
          switch (shape == Shape.LIST ? -1 : random.nextInt(4)) {
            case 0 -> "ip saddr " + address(random) + " drop";
            case 1 -> "ip daddr " + address(random) + " tcp dport " + port + " accept";
            case 2 -> "ip saddr " + address(random) + "/24 udp dport " + port + " accept";
            case 3 -> "ip saddr " + address(random) + " ip daddr " + address(random) + " accept";
            default -> "ip saddr " + address(random) + " tcp dport " + port + " accept";
          });
    }
    return rules;
  }

  private static String address(Random random) {
    return "10."
        + random.nextInt(256)
        + "."
        + random.nextInt(256)
        + "."
        + (1 + random.nextInt(254));
  }

  private static Path write(Path file, Shape shape, List<String> rules) throws IOException {
    return Files.writeString(
        file,
        "table inet t {\nchain c {\ntype filter hook "
            + (shape == Shape.LIST ? "input" : "forward")
            + " priority 0; policy drop;\nct state established accept\n"
            + String.join("\n", rules)
            + "\n}\n}\n");
  }
}
