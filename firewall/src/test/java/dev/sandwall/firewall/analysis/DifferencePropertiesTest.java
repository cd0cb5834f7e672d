package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.diff;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.SystemProgram;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Sweep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** Checks diff against sending every packet of a small header space. */
class DifferencePropertiesTest {
  private static final int LAST_PORT = 6;

  /** A rule that both formats can say. A port of 0 is any. */
  private record Line(
      boolean inner,
      String link,
      String source,
      String protocol,
      int first,
      int last,
      boolean negated,
      String verdict) {
    static Line random(Random random, boolean inner) {
      int first = random.nextInt(LAST_PORT);
      int hostBits = random.nextInt(3);
      return new Line(
          inner,
          pick(random, "", "", "a", "b"),
          pick(
              random,
              "",
              "10.0.0." + (random.nextInt(8) >> hostBits << hostBits) + "/" + (32 - hostBits)),
          pick(random, "tcp", "udp"),
          first,
          first + random.nextInt(2),
          random.nextInt(4) == 0,
          pick(random, "ACCEPT", "ACCEPT", "DROP", "REJECT", inner ? "RETURN" : "inner"));
    }

    String nft() {
      return "add rule ip filter "
          + (inner ? "inner" : "INPUT")
          + (link.isEmpty() ? "" : " iifname " + link)
          + (source.isEmpty() ? "" : " ip saddr " + (negated ? "!= " : "") + source)
          + (first == 0
              ? " ip protocol " + protocol
              : " " + protocol + " dport " + first + (last > first ? "-" + last : ""))
          + (verdict.equals("inner") ? " jump " : " ")
          + verdict.toLowerCase(Locale.ROOT);
    }

    String iptables() {
      return "-A "
          + (inner ? "inner" : "INPUT")
          + (link.isEmpty() ? "" : " -i " + link)
          + (source.isEmpty() ? "" : (negated ? " ! -s " : " -s ") + source)
          + " -p "
          + protocol
          + (first == 0 ? "" : " --dport " + first + ":" + last)
          + " -j "
          + verdict;
    }
  }

  @Property(tries = 40, seed = "61", shrinking = ShrinkingMode.OFF)
  void findsADifferenceWheneverBruteForceDoes(@ForAll long seed) {
    var random = new Random(seed);
    List<Line> lines = lines(random);
    var edited = new ArrayList<>(lines);
    int at = random.nextInt(lines.size());
    switch (random.nextInt(4)) {
      case 0 -> edited.remove(at);
      case 1 -> edited.add(at, Line.random(random, false));
      case 2 -> edited.set(at, Line.random(random, lines.get(at).inner));
      default -> Collections.swap(edited, at, random.nextInt(lines.size()));
    }
    Rules before = nft(lines.stream().map(Line::nft));
    Rules after = random.nextBoolean() ? nft(edited.stream().map(Line::nft)) : dump(edited);
    Site site =
        Analyses.site(before, after, nft(Stream.of("add rule ip filter INPUT iifname { a, b }")));

    boolean differs = !verdicts(site, before).equals(verdicts(site, after));
    Difference difference = Difference.of(site, List.of(before), List.of(after), _ -> {});

    // The small space has a packet of every class, so the converse holds too.
    assertThat(!difference.changes().isEmpty())
        .as("%s%n%s", before.text(), after.text())
        .isEqualTo(differs);
    Statistics.collect(differs);
    Statistics.coverage(
        seen ->
            Stream.of(true, false).forEach(kind -> seen.check(kind).count(count -> count >= 5)));
  }

  @Property(tries = 10, seed = "62", shrinking = ShrinkingMode.OFF)
  void findsNoneAfterATranslationByIptables(@ForAll long seed) throws IOException {
    Rules dump = dump(lines(new Random(seed)));
    Path file = Files.writeString(Files.createTempFile("rules", ".v4"), dump.text());
    try {
      String tool =
          Path.of(SystemProgram.IPTABLES_RESTORE.path())
              .resolveSibling("iptables-restore-translate")
              .toString();
      Process translator =
          new ProcessBuilder("unshare", "--net", tool, "-f", file.toString()).start();
      String translated = new String(translator.getInputStream().readAllBytes(), UTF_8);

      assertThat(translated).contains("add rule");
      assertThat(diff(dump, Rules.of(translated, Rules.Format.NFT)).changes()).isEmpty();
    } finally {
      Files.delete(file);
    }
  }

  @Property(tries = 10, seed = "63", shrinking = ShrinkingMode.OFF)
  void findsNoneWhenDisjointRulesAreReorderedOrPutIntoASet(@ForAll long seed) {
    var random = new Random(seed);
    List<String> rest = lines(random).stream().map(Line::nft).toList();
    List<String> keys =
        random
            .ints(1, 200)
            .distinct()
            .limit(8)
            .mapToObj(n -> "10.0.0." + n % 5 + " . " + n)
            .toList();
    var rules =
        new ArrayList<>(
            keys.stream()
                .map(
                    key ->
                        "add rule ip filter INPUT ip saddr "
                            + key.replace(" . ", " tcp dport ")
                            + " accept")
                .toList());
    Rules original = nft(Stream.concat(rules.stream(), rest.stream()));
    Collections.shuffle(rules, random);
    String set =
        "add rule ip filter INPUT ip saddr . tcp dport { " + String.join(", ", keys) + " } accept";

    assertThat(diff(original, nft(Stream.concat(rules.stream(), rest.stream()))).changes())
        .isEmpty();
    assertThat(diff(original, nft(Stream.concat(Stream.of(set), rest.stream()))).changes())
        .isEmpty();
  }

  private static List<Verdict> verdicts(Site site, Rules rules) {
    var verdicts = new ArrayList<Verdict>();
    Packet all =
        Packet.tcp(1)
            .withProtocols(List.of(Protocols.TCP, Protocols.UDP))
            .withSource(
                IntStream.rangeClosed(0, 8)
                    .mapToObj(host -> "10.0.0." + host)
                    .toArray(String[]::new))
            .toPorts(Ports.range(1, LAST_PORT + 1));
    try (Lab lab = site.open(List.of(rules))) {
      for (Host host : site.topology().hosts()) {
        lab.sweep(
            new Sweep(all.from(host.name()), site.topology()),
            false,
            seen -> verdicts.add(seen.verdict()));
      }
    }
    return verdicts;
  }

  private static List<Line> lines(Random random) {
    return IntStream.range(0, 4 + random.nextInt(8))
        .mapToObj(i -> Line.random(random, i % 3 == 2))
        .toList();
  }

  private static Rules nft(Stream<String> rules) {
    return Rules.of(
        "table ip filter { chain inner { }; chain INPUT { type filter hook input priority 0; policy drop; }; }\n"
            + rules.collect(Collectors.joining("\n")));
  }

  private static Rules dump(List<Line> lines) {
    return Rules.of(
        lines.stream()
            .map(Line::iptables)
            .collect(
                Collectors.joining(
                    "\n", "*filter\n:INPUT DROP [0:0]\n:inner - [0:0]\n", "\nCOMMIT\n")),
        Rules.Format.IPTABLES);
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
