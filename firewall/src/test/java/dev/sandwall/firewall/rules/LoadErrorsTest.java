package dev.sandwall.firewall.rules;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static dev.sandwall.firewall.Fixtures.write;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules.Format;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.nft.LibNftables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadErrorsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tcp dprot 22 drop            | 5  | syntax error
          iif "eth7" accept            | 5  | the topology has no interface "eth7"
          meta skuid "no-such" accept  | 12 | no user or group "no-such"
          ip saddr @office accept      | 10 | there is no set @office
          jump nowhere                 | 6  | no table, chain or object "nowhere"
          masquerade                   | 1  | the kernel does not support this here
          """)
  void anNftErrorHasItsPlaceAndCause(String rule, int column, String cause) {
    Problem problem = load(chain("input", rule));
    assertThat(problem.kind()).isEqualTo(Problem.Kind.RULES);
    assertThat(problem.location()).isEqualTo(new Location("<rules>", 4, column));
    assertThat(problem.message()).contains(cause, rule, "^");
  }

  @Test
  void columnsCountCharactersAndAPastedSpaceIsNamed() {
    assertThat(load(chain("input", "log prefix \"café\" jump nowhere")).location().column())
        .isEqualTo(24);
    assertThat(load(chain("input", "tcp\u00a0dport 22 drop")).hint())
        .contains("U+00A0 NO-BREAK SPACE");
    assertThat(load(Rules.of("*filter\n-A INPUT \u2013j DROP\nCOMMIT", Format.IPTABLES)).hint())
        .contains("EN DASH");
  }

  @Test
  void aMissingKernelFeatureIsNotTheUsersMistake() {
    Problem problem =
        load(Rules.of("table inet t {\nct helper h { type \"no-such\" protocol tcp; }\n}"));
    assertThat(problem.kind()).isEqualTo(Problem.Kind.SETUP);
    assertThat(problem.message()).startsWith("this kernel lacks the feature for: ct helper h");
  }

  // Whether these arise depends on the machine, so its words are given here.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          destroy table inet t                  | F:1:9-13: Error: syntax error, unexpected table                     | RULES | destroy needs nft 1.0.8
          type nat hook output priority dstnat; | F:1:22-36: Error: invalid priority expression value                 | RULES | needs nft 1.0.9
          tcp dport 1 queue num 1               | F:1:13-17: Error: Could not process rule: No such file or directory | SETUP | lacks the feature for: queue
          type filter hook ingress device eth7  | F:1:1-4: Error: Could not process rule: No such file or directory   | RULES | device is not in the topology
          ip saddr example.org drop             | F:1:10-20: Error: Could not resolve hostname: Temporary failure     | RULES | a lab has no DNS
          ip id set 0                           | F:1:1-5: Error: Could not process rule: Operation not permitted     | SETUP | run as root
          jump c                                | F:1:1-6: Error: Could not process rule: Too many links              | RULES | in a loop
          drop                                  | netlink: Error: Could not process rule: Message too long            | SETUP | net.core.wmem_max
          drop                                  | something new                                                       | RULES | something new
          """)
  void nftsWordsAreTurnedIntoTheTrueCause(
      String line, String errors, Problem.Kind kind, String cause) {
    Problem problem =
        NftErrors.explain(
            new LibNftables.Outcome(false, "", errors, "F"),
            NftIncludes.expand(Rules.of(line, Format.NFT)));
    assertThat(problem.kind()).isEqualTo(kind);
    assertThat(problem.toString()).contains(cause);
  }

  @Test
  void anErrorInInlineRulesHasTheSuitesLineAndColumn() {
    String suite =
        """
        tests:
          - packets: [{}]
            rules: |
              table inet t {
                chain c { tcp dprot 22 drop; }
                chain d { udp dprot 22 drop; }
              }
        """;
    Problem problem = Fixtures.run(folder, suite).getFirst().problem();
    assertThat(problem.location())
        .isEqualTo(new Location(folder.resolve("suite.yaml").toString(), 5, 23));
    assertThat(problem.message()).contains("also " + folder.resolve("suite.yaml") + ":6:23");
  }

  @Test
  void anErrorInAnIncludedFileIsPlacedThere() {
    Path inner = write(folder.resolve("inner.nft"), "\ntable inet t { chain c { nonsense; }; }");
    Path outer = write(folder.resolve("outer.nft"), "\n\n\ninclude \"./inner.nft\"");
    assertThat(load(Rules.file(outer)).location().withoutColumn())
        .isEqualTo(new Location(inner.toString(), 2, 0));
  }

  @Test
  void includesThatAreMissingOrEndlessAreRefused() {
    assertThat(load(Rules.of("\ninclude \"absent.nft\"")))
        .hasToString(
            """
            <rules>:2: the included file absent.nft does not exist
            hint: put it there; a relative include starts beside the file that includes it""");
    assertThat(
            load(Rules.file(write(folder.resolve("self.nft"), "include \"self.nft\""))).message())
        .contains("nest deeper");
    for (int i = 0; i < 10; i++) {
      write(
          folder.resolve(i + ".nft"),
          i == 9 ? "" : ("include \"" + (i + 1) + ".nft\"\n").repeat(10));
    }
    assertThat(load(Rules.file(folder.resolve("0.nft"))).message())
        .contains("more than 10000 files");
    assertThat(load(Rules.of("table t { chain c { " + "jump { ".repeat(5000))).message())
        .contains("nest deeper");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -A INPUT -m set --match-set office src -j DROP | there is no ipset "office"
          -A OUTPUT -m owner --uid-owner no-such -j DROP | no user or group "no-such"
          -A INPUT -m nosuch -j DROP                     | no match, target or chain "nosuch"
          -A INPUT -j NOWHERE                            | there is no chain or target "NOWHERE"
          -A INPUT -j REDIRECT                           | does not support this here
          -A INPUT -m mac --mac-source XX:XX -j DROP     | MAC address
          root@router:~# iptables-save                   | root@router
          """)
  void aDumpsErrorHasItsLineAndCause(String line, String cause) {
    Problem problem =
        load(Rules.of("*filter\n:INPUT ACCEPT\n" + line + "\nCOMMIT\n", Format.IPTABLES));
    assertThat(problem.location().line()).isEqualTo(3);
    assertThat(problem.message()).contains(cause);
  }

  @Test
  void anIpsetErrorHasItsLine() {
    assertThat(load(Rules.of("create a hash:ip\nadd b 10.0.0.1")).toString())
        .startsWith("<rules>:2: The set with the given name does not exist");
  }

  @Test
  void aLabWhoseLoadFailedIsDiscarded() {
    try (var lab = Lab.start(Topology.simple())) {
      problemOf(
          () -> lab.load(Rules.of("*nat\nCOMMIT\n*filter\n-A NOPE\nCOMMIT", Format.IPTABLES)));
      assertThat(problemOf(lab::ruleset).message()).startsWith("the lab is unusable");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "rules,          # Generated by ip6tables-save, IP6TABLES",
    "rules.v6,       # Generated by iptables-save,  IPTABLES",
    "rules,          -A INPUT -s 10.0.0.0/8,        IPTABLES",
    "rules.iptables, -A INPUT -d fe80::/10,         IP6TABLES",
    "Rules.V4,       -A INPUT,                      IPTABLES",
    "web.ip6tables,  -A INPUT,                      IP6TABLES"
  })
  void aDumpsFamilyComesFromItsHeaderThenItsAddressesThenItsName(
      String name, String line, Format format) {
    assertThat(Rules.file(write(folder.resolve(name), "*filter\n" + line + "\nCOMMIT")).format())
        .isEqualTo(format);
  }

  @Test
  void whatCannotBeToldIsNotGuessed() throws IOException {
    assertThat(problemOf(() -> Rules.of("*filter\n-A INPUT -j DROP\nCOMMIT")).message())
        .contains("IPv4's or IPv6's");
    assertThat(problemOf(() -> Rules.of("-P INPUT DROP")).hint()).contains("iptables-save");
    Path wide = Files.writeString(folder.resolve("wide.nft"), "table inet t", UTF_16);
    assertThat(problemOf(() -> Rules.file(wide)).hint()).isEqualTo("save them as UTF-8");
  }

  @Test
  void withNoTopologyAnUnknownInterfaceIsAnError() {
    String suite =
        """
        rules: "table inet t { chain c { type filter hook input priority 0; policy drop; iifname { lo, %s } accept; }; }"
        tests:
        - packets: [{expected_verdict: DROP}]
        - {topology: simple, packets: [{expected_verdict: DROP}]}
        """;
    var results = Fixtures.run(folder, suite.formatted("eth0"));
    assertThat(results.getFirst().problem().message())
        .contains("\"eth0\", which the default topology lacks");
    assertThat(results.getLast().problem()).isNull();
    assertThat(Fixtures.run(folder, suite.formatted("veth-nse")).getFirst().problem()).isNull();
  }

  // As above: these depend on the machine's kernel and iptables.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ipset v7: Error in line 1: Kernel error received: set type not supported | SETUP | lacks the feature for: this type of set
          Warning: Extension geoip revision 0 not supported, missing kernel module? | SETUP | lacks the feature for: geoip
          iptables-nft-restore: line 1 failed                                      | RULES | does not belong in an iptables-save dump
          """)
  void aToolsWordsAreTurnedIntoTheTrueCause(String errors, Problem.Kind kind, String cause) {
    Problem problem = DumpErrors.explain(errors, NftIncludes.expand(Rules.of("x", Format.NFT)));
    assertThat(problem.kind()).isEqualTo(kind);
    assertThat(problem.message()).contains(cause);
  }

  @Test
  void runningOutOfDescriptorsIsNoFaultOfTheRules() {
    var outcome =
        new LibNftables.Outcome(false, "", "Error: Could not open file: Too many open files", "F");
    Script script = NftIncludes.expand(Rules.of("table t"));
    Problem problem =
        problemOf(() -> SandwallException.explaining(() -> NftErrors.explain(outcome, script)));
    assertThat(problem.kind()).isEqualTo(Problem.Kind.SETUP);
    assertThat(problem.hint()).contains("ulimit -n");
  }

  @Test
  void aVeryLongLineIsPlacedButNotShown() {
    Problem problem =
        load(chain("input", "tcp dport { " + "1, ".repeat(100) + "1 } jump absent-chain"));
    assertThat(problem.location()).isEqualTo(new Location("<rules>", 4, 322));
    assertThat(problem.message()).hasLineCount(1);
    assertThat(problem.hint()).isEqualTo(Advice.LOAD_EARLIER);
  }

  @Test
  void aWildcardThatIsMalformedIsPlaced() {
    Problem problem = load(Rules.of("\ninclude \"" + folder + "/[a\""));
    assertThat(problem.toString()).startsWith("<rules>:2: cannot list");
  }

  @ParameterizedTest
  @CsvSource({"Message too long", "Too many open files"})
  void theUsersWordsAreNotTakenForNfts(String words) {
    Problem problem = load(chain("input", "tcp dprot 22 drop # Error: send: " + words));
    assertThat(problem.kind()).isEqualTo(Problem.Kind.RULES);
    assertThat(problem.message()).startsWith("syntax error");
  }

  @Test
  void aStrayWordInAnIpsetDumpHasItsLine() {
    Problem problem = load(Rules.of("create s hash:ip\nadd s 10.0.0.1\nadd s 10.0.0.2 office\n"));
    assertThat(problem.toString()).startsWith("<rules>:3: Unknown argument");
  }

  private static Problem load(Rules rules) {
    try (var lab = Lab.start(Topology.simple())) {
      return problemOf(() -> lab.load(rules));
    }
  }
}
