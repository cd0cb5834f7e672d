package dev.sandwall.firewall.rules;

import static dev.sandwall.firewall.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.Packet;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The kernel says which rule dropped a packet, and the port says which line it should be: each rule
 * here drops the port that is its own line number.
 */
class SourceLinesTest {
  private static final String BASE =
      "table inet t { chain other { }; chain c { type filter hook input priority 0; jump other; }; }\n";

  /** Ways to write a rule, or something that is none. LINE is the number of its line. */
  private static final List<String> FORMS =
      List.of(
          "add rule inet t c tcp dport LINE drop",
          "insert rule inet t c tcp dport LINE drop",
          "inet t other tcp dport LINE drop",
          "rule inet t c tcp dport LINE \\\n  drop",
          "add rule inet t c tcp dport { LINE, # a } comment\n 60000 } drop comment \"a; } # {\"",
          "table inet t {\nchain other {\ntcp dport LINE drop; udp dport 1 counter\n}\n}",
          "table inet t {\nchain c { policy accept; tcp dport LINE drop; }\n}",
          "add chain inet t other { tcp dport LINE drop; }",
          "table inet t {\nchain c {\nip protocol tcp jump {\nudp dport 1 counter\ntcp dport LINE drop\n}\n}\n}",
          "table inet t {\nset sLINE { type inet_service; elements = { 1,\n 2 } }\n}",
          "define dLINE = { 1,\n 2 }",
          "# add rule inet t c drop",
          "add counter inet t nLINE",
          "flush chain inet t other",
          "table ip t { chain c { udp dport 1 counter; }; }");

  @TempDir Path folder;

  @Property(tries = 40, seed = "20270102")
  void everyRuleOfAnyScriptIsFoundAtItsLine(
      @ForAll @Size(min = 1, max = 25) List<@IntRange(max = 14) Integer> forms) {
    var script = new StringBuilder(BASE);
    int line = 2;
    for (int form : forms) {
      for (String text : FORMS.get(form).split("\n", -1)) {
        script.append(text.replace("LINE", String.valueOf(line++))).append('\n');
      }
    }
    try (var lab =
        Fixtures.lab(Rules.of(script + "add rule inet t c tcp dport " + line + " drop"))) {
      assertThat(droppedAtOwnLine(lab)).contains(line);
    }
  }

  @Test
  void includesStartBesideTheIncludingFileInOrderAndMayComeFromWindows() {
    write(folder.resolve("conf/b.nft"), "\ufeff\r\ntcp dport 2 drop\r\ninclude \"./deeper/c.nft\"");
    write(folder.resolve("conf/a.nft"), "tcp dport 1 drop # no end of line");
    write(folder.resolve("conf/.hidden.nft"), "drop");
    write(folder.resolve("conf/deeper/c.nft"), "\n\ntcp dport 3 drop\ntcp dport 1 reject\n");
    Path main =
        write(
            folder.resolve("main.nft"),
            "table inet t {\nchain c {\ntype filter hook input priority 0\ninclude \"conf/*.nft\"; tcp dport 4 drop\ninclude \"none/*\"\n}\n}");
    try (var lab = Fixtures.lab(Rules.file(main))) {
      assertThat(droppedAtOwnLine(lab)).containsExactly(1, 2, 3, 4);
      assertThat(lab.send(Packet.tcp(3)).decidedBy().location().file())
          .isEqualTo(folder.resolve("conf/deeper/c.nft").toString());
    }
  }

  @Test
  void linesSurviveALaterLoadButNotAReloadThatReusesHandles() {
    try (var lab = Fixtures.lab(Rules.of(BASE + "add rule inet t c tcp dport 2 drop"))) {
      lab.load(Rules.of("\n\ninsert rule inet t c index 0 tcp dport 3 drop"));
      assertThat(droppedAtOwnLine(lab)).containsExactly(2, 3);
      lab.load(
          Rules.of(
              "table inet t\ndelete table inet t\n" + BASE + "add rule inet t c tcp dport 4 drop"));
      assertThat(droppedAtOwnLine(lab)).containsExactly(4);
      lab.load(
          Rules.of(
              "add rule inet t c drop\nflush table inet t\nadd rule inet t c tcp dport 3 drop"));
      assertThat(droppedAtOwnLine(lab)).containsExactly(3);
    }
  }

  @Test
  void anUncertainLineIsNotGivenButTheTextIs() {
    try (var lab = Fixtures.lab(Rules.of(BASE + "add rule inet t c tcp dport 2 drop"))) {
      long handle = lab.send(Packet.tcp(2)).decidedBy().handle();
      lab.load(Rules.of("replace rule inet t c handle " + handle + " tcp dport 9 drop"));
      Rule replaced = lab.send(Packet.tcp(9)).decidedBy();
      assertThat(replaced.location()).isNull();
      assertThat(replaced.text()).isEqualTo("tcp dport 9 drop");
    }
  }

  @Test
  void aPolicyStandsWhereItIsWrittenOrElseAtItsHook() {
    try (var lab =
        Fixtures.lab(
            Rules.of("table inet t {\nchain c {\ntype filter hook input priority 0\n}\n}"))) {
      assertThat(lab.send(Packet.tcp(1)).decidedBy())
          .hasToString("<rules>:3: policy accept (inet t c)");
      lab.load(Rules.of("chain inet t c {\npolicy drop\n}"));
      assertThat(lab.send(Packet.tcp(1)).decidedBy())
          .hasToString("<rules>:2: policy drop (inet t c)");
    }
  }

  @Test
  void oneIptablesLineMayMakeNoRuleOrSeveral() {
    String dump =
        """
        *filter
        :INPUT ACCEPT [0:0]
        -6 -A INPUT -p tcp --dport 3 -j DROP
        -A INPUT -s 10.9.9.9,10.0.0.1 -p tcp --dport 4 -j DROP
        [7:700] -A INPUT -p tcp --dport 5 -m comment --comment "not -A INPUT -s 1,2" -j DROP
          -I INPUT 1 -p tcp --dport 6 -j DROP
        \s
        COMMIT\s""";
    try (var lab = Fixtures.lab(Rules.of(dump))) {
      assertThat(droppedAtOwnLine(lab)).containsExactly(4, 5, 6);
      assertThat(lab.send(Packet.tcp(80)).decidedBy().location().line()).isEqualTo(2);
    }
  }

  @Test
  void inlineRulesCountInTheSuite() {
    String suite =
        """
        tests:
          - rules: |

              table inet t {
                chain c { type filter hook input priority 0; tcp dport 5 drop; }
              }
            packets: [{dst_port: 5}]
          - packets: [{dst_port: 9}]
            rules: "table inet t {\\nchain c { type filter hook input priority 0; tcp dport 9 drop; }\\n}"
        """;
    String file = folder.resolve("suite.yaml").toString();
    assertThat(Fixtures.run(folder, suite))
        .extracting(result -> result.steps().getFirst().decidedBy().location())
        .containsExactly(new Location(file, 5, 0), new Location(file, 9, 0));
  }

  @Test
  void theInterfacesThatRulesNameAreFoundInSetsMapsAndDumps() {
    String rules =
        """
        define uplink = "eth1"
        table inet t {
          set named { type ifname; elements = { "eth4" } }
          chain c {
            iifname "eth0" oifname != $uplink accept
            iifname { "eth2", "eth3" } accept
            oifname @named accept
            tcp dport . iifname vmap { 22 . "eth5" : accept }
            iifname "wg*" accept
          }
        }""";
    try (var lab = Lab.start(Topology.simple())) {
      lab.load(Rules.of(rules));
      Ruleset ruleset =
          lab.load(
              Rules.of(
                  "*filter\n-A INPUT -i ppp+\n-A OUTPUT -o eth6\nCOMMIT", Rules.Format.IPTABLES));
      assertThat(ruleset.namedInterfaces())
          .extracting(Ruleset.NamedInterface::pattern)
          .containsExactlyInAnyOrder(
              "eth0", "eth1", "eth2", "eth3", "eth4", "eth5", "wg*", "ppp*", "eth6");
    }
  }

  @Test
  void aDumpMayFlushAChainAndSetItsPolicy() {
    String dump =
        "*filter\n-A INPUT -p tcp --dport 2 -j DROP\n-F INPUT\n-A INPUT -p tcp --dport 4 -j DROP\n-P INPUT ACCEPT\nCOMMIT";
    try (var lab = Fixtures.lab(Rules.of(dump, Rules.Format.IPTABLES))) {
      assertThat(droppedAtOwnLine(lab)).containsExactly(4);
      assertThat(lab.send(Packet.tcp(80)).decidedBy().location().line()).isEqualTo(5);
    }
  }

  @Test
  void chainsStayWithTheirTableWhereFamiliesShareItsName() {
    String rules =
        """
      table ip6 t { chain c { type filter hook input priority 0; tcp dport 1 drop; }; }
      table ip t { chain c { type filter hook input priority 0; tcp dport 2 drop; }; }
      table inet t { chain d { type filter hook ingress device "veth-nse" priority 0; tcp dport 3 drop; }; }
      table bridge t { chain e { tcp dport 4 drop; }; }
      """;
    try (var lab = Fixtures.lab(Rules.of(rules))) {
      assertThat(lab.ruleset().chains())
          .map(chain -> chain.family() + " " + chain.name())
          .containsExactly("ip6 c", "ip c", "inet d", "bridge e");
      assertThat(lab.ruleset().chain("inet", "t", "d").base().hook()).isEqualTo(Hook.INGRESS);
      assertThat(droppedAtOwnLine(lab)).containsExactly(2, 3);
    }
  }

  /** The dropped ports, after checking that each was dropped by the rule on that line. */
  private static List<Integer> droppedAtOwnLine(Lab lab) {
    List<Outcome> drops =
        lab.sweep(Packet.tcp(1).toPorts(Ports.range(1, 300))).stream()
            .filter(outcome -> outcome.example().decidedBy().kind() != Rule.Kind.POLICY)
            .toList();
    for (Outcome drop : drops) {
      int port = drop.example().flow().destinationPort();
      assertThat(drop.example().decidedBy().location().line()).isEqualTo(port);
      assertThat(drop.example().decidedBy().text())
          .containsPattern("dport (\\{ )?" + port + "\\b")
          .doesNotContain("inet t");
    }
    return drops.stream().map(drop -> drop.example().flow().destinationPort()).toList();
  }
}
