package dev.sandwall.firewall.oracle;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Breaks each of the oracle's guarantees on purpose, after a control in which it holds. */
class GuaranteesTest {
  private static final Rules DROP_SSH = chain("input", "tcp dport 22 drop");
  private static final String CANARY = "SANDWALL";

  private volatile Function<byte[], List<byte[]>> tamper = List::of;

  @Test
  void withoutAReadinessCanaryNothingRuns() {
    start().close();
    tamper = losing(CANARY);
    assertOracleError(problemOf(this::start), "the readiness canary was never observed");
  }

  @Test
  void otherTrafficCannotVouchForACanary() {
    try (var lab = working()) {
      tamper = losing(CANARY);
      assertOracleError(
          problemOf(() -> lab.send(Packet.tcp(22))), "the liveness canary was never observed");
    }
  }

  @Test
  void anEarlierCanaryCannotVouchForALaterOne() {
    byte[][] first = {null};
    tamper =
        message -> {
          first[0] = first[0] == null ? message : first[0];
          return List.of(holds(message, CANARY) ? first[0] : message);
        };
    try (var lab = start()) {
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(22))), "canary was never observed");
    }
  }

  @Test
  void aTraceThatDiesAfterTheLastPacketIsTruncated() {
    Lab lab = working();
    tamper = _ -> List.of();
    assertOracleError(problemOf(lab::close), "the liveness canary was never observed");
  }

  @Test
  void oneMessageThatIsNotUnderstoodIsAnErrorThoughTheVerdictIsPlain() {
    try (var lab = working()) {
      tamper = message -> List.of(holds(message, "prerouting_exit") ? new byte[7] : message);
      assertOracleError(
          problemOf(() -> lab.send(Packet.tcp(22))), "1 trace message(s) were not understood");
      assertThat(problemOf(() -> lab.send(Packet.tcp(22))).message())
          .startsWith("the lab is unusable");
    }
  }

  @Test
  void aBlindDecoderIsAnError() {
    Problem problem =
        problemOf(
            () ->
                Lab.start(Topology.simple(), LabSettings.DEFAULT.withTraces(TraceSettings.BLIND)));
    assertOracleError(problem, "canary was never observed");
    assertThat(problem.message()).contains("not understood");
  }

  @Test
  void messagesThatTheKernelLosesAreAnError() {
    Rules talkative = chain("input", "counter\n".repeat(200) + "drop");
    try (var control = Fixtures.lab(talkative)) {
      assertThat(control.send(Packet.tcp(22)).path()).hasSize(202);
    }
    var small = new TraceSettings(16 << 10, Duration.ofSeconds(10), List::of);
    try (var lab = Lab.start(Topology.simple(), LabSettings.DEFAULT.withTraces(small))) {
      lab.load(talkative);
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(22))), "trace messages were lost");
    }
  }

  @Test
  void aSmallBufferOnlyMakesASweepSlower() {
    var small = new TraceSettings(64 << 10, Duration.ofSeconds(10), List::of);
    try (var lab = Lab.start(Topology.simple(), LabSettings.DEFAULT.withTraces(small))) {
      lab.load(DROP_SSH);
      assertThat(lab.sweep(Packet.tcp(22).times(1000)).getFirst().count()).isEqualTo(1000);
    }
  }

  @Test
  void aReaderThatDiesSaysWhy() {
    try (var lab = working()) {
      tamper =
          _ -> {
            throw new IllegalStateException("struck by lightning");
          };
      assertOracleError(
          problemOf(() -> lab.send(Packet.tcp(22))),
          "the trace reader ended early: struck by lightning");
    }
  }

  @Test
  void aPacketWithNoTraceHasNoVerdict() {
    try (var lab = working()) {
      tamper = message -> holds(message, CANARY) ? List.of(message) : List.of();
      assertOracleError(
          problemOf(() -> lab.send(Packet.tcp(22))), "sent as 1 frame(s) but traced as 0");
    }
  }

  @Test
  void aPacketWithTwoVerdictsHasNone() {
    try (var lab = working()) {
      tamper =
          message -> holds(message, "input_exit") ? List.of(message, message) : List.of(message);
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(80))), "more than one verdict");
    }
  }

  @Test
  void aRuleThatCopiesAPacketGivesItTwoVerdicts() {
    String copying =
        "table netdev n { chain c { type filter hook ingress device vrh-0 priority 0; dup to vrs-0; drop; }; }";
    try (var lab = Fixtures.lab(Topology.gateway(), Rules.of(copying))) {
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(80))), "more than one verdict");
    }
  }

  @Test
  void aTraceThatGoesDarkIsNeverAVerdict() {
    try (var lab = Fixtures.lab(chain("input", "meta nftrace set 0\ntcp dport 22 drop\naccept"))) {
      Observation sighted = lab.send(Packet.tcp(80));
      assertThat(sighted.verdict()).isEqualTo(Verdict.ACCEPT);
      assertThat(sighted.decidedBy()).isNull();
      Problem problem = problemOf(() -> lab.send(Packet.tcp(22)));
      assertOracleError(problem, "went dark");
      assertThat(problem.hint()).contains("<rules>:4: meta nftrace set 0");
    }
    try (var lab = Fixtures.lab(chain("input", "meta nftrace set 0\ndrop"))) {
      assertOracleError(problemOf(() -> lab.connect(Connection.tcp(22))), "gone dark");
    }
  }

  @Test
  void aPacketThatARuleTakesOverHasNoVerdict() {
    try (var lab = Fixtures.lab(chain("input", "tcp dport 22 synproxy mss 1460 wscale 7"))) {
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(22))), "took it over");
    }
  }

  @Test
  void nothingButTheTestsOwnPacketsMeetsTheRules() {
    var rules = new StringBuilder("table inet t { counter hits {}\n");
    for (String hook : List.of("prerouting", "input", "forward", "output", "postrouting")) {
      rules.append(
          "chain %s { type filter hook %s priority -400; counter name hits; ct state new; }\n"
              .formatted(hook, hook));
    }
    rules.append("}\ntable netdev n { counter frames {}\n");
    for (String hook : List.of("ingress", "egress")) {
      rules.append(
          "chain %s { type filter hook %s devices = { vrh-0, vrs-0 } priority -2147483648; counter name frames; }\n"
              .formatted(hook, hook));
    }
    try (var lab = Fixtures.lab(Topology.gateway(), Rules.of(rules + "}"))) {
      // Wakes the hosts and turns IPv6 on, after which the kernel announces groups for a second.
      lab.run(Program.of("true"));
      lab.send(Packet.tcp(80));
      lab.send(Packet.udp(53).to("fd00:2::2"));
      lab.capture("vrs-0").close();
      lab.run(Program.of("sleep", "1.2"));
      String counters = lab.run(Program.of("nft", "list", "counters")).output();
      // Two packets, each through three IP hooks and two device hooks.
      assertThat(counters)
          .containsPattern("hits \\{\\s+packets 6 ")
          .containsPattern("frames \\{\\s+packets 4 ");
      assertThat(lab.conntrack(10))
          .extracting(entry -> entry.original().destinationPort())
          .containsExactlyInAnyOrder(80, 53);
    }
  }

  @Test
  void aTraceThatNamesARuleWhichIsNotLoadedIsNotUnderstood() {
    try (var lab = working()) {
      // The table's name, with the attribute's header before it.
      tamper =
          message ->
              List.of(
                  new String(message, ISO_8859_1)
                      .replace("\6\0\1\0t\0", "\6\0\1\0u\0")
                      .getBytes(ISO_8859_1));
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(22))), "no such rule");
    }
  }

  @Test
  void aTraceThatEndsInsideAChainIsNotLost() {
    try (var lab = start()) {
      lab.load(
          Rules.of(
              "table t { chain c { type filter hook input priority 0; jump last; }; chain last { drop; }; }"));
      assertThat(lab.send(Packet.tcp(22)).verdict()).isEqualTo(Verdict.DROP);
      tamper = losing("\2\0last\0\0\0\0\6");
      assertOracleError(problemOf(() -> lab.send(Packet.tcp(22))), "ends inside a chain");
    }
  }

  private Lab start() {
    var traces =
        new TraceSettings(1 << 20, Duration.ofMillis(300), message -> tamper.apply(message));
    return Lab.start(Topology.simple(), LabSettings.DEFAULT.withTraces(traces));
  }

  private Lab working() {
    Lab lab = start();
    lab.load(DROP_SSH);
    assertThat(lab.send(Packet.tcp(22)).verdict()).isEqualTo(Verdict.DROP);
    assertThat(lab.send(Packet.tcp(80)).verdict()).isEqualTo(Verdict.ACCEPT);
    return lab;
  }

  private static Function<byte[], List<byte[]>> losing(String text) {
    return message -> holds(message, text) ? List.of() : List.of(message);
  }

  private static boolean holds(byte[] message, String text) {
    return new String(message, ISO_8859_1).contains(text);
  }

  private static void assertOracleError(Problem problem, String words) {
    assertThat(problem.kind()).isEqualTo(Problem.Kind.ORACLE);
    assertThat(problem.message()).contains(words);
  }
}
